package shop.data;

import org.apache.ibatis.datasource.unpooled.UnpooledDataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import shop.OrderMapper;

/** Gives each test a database of its own, without Spring. */
abstract class DatabaseFixture {
    private static final String URL = "jdbc:h2:mem:;INIT=runscript from 'classpath:schema.sql'";

    SqlSession session;

    @BeforeEach
    void openDatabase() {
        var source = new UnpooledDataSource("org.h2.Driver", URL, "sa", "");
        var configuration = new Configuration(new Environment("test", new JdbcTransactionFactory(), source));
        configuration.addMapper(OrderMapper.class);
        configuration.addMapper(StockMapper.class);
        session = new SqlSessionFactoryBuilder().build(configuration).openSession();
    }

    @AfterEach
    void closeDatabase() {
        session.close();
    }
}
