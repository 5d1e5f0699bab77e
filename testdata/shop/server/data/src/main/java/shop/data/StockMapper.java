package shop.data;

import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

@Mapper
public interface StockMapper {
    @Select("select coalesce(max(pieces), 0) from stock where sku = #{sku}")
    int pieces(String sku);

    @Update("update stock set pieces = pieces - #{quantity} where sku = #{sku} and pieces >= #{quantity}")
    int take(@Param("sku") String sku, @Param("quantity") int quantity);

    @Update("update stock set pieces = #{level} where pieces < #{level}")
    void fill(int level);
}
