package shop;

import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;

/** The sales ledger. Its statements are in OrderMapper.xml. */
@Mapper
public interface OrderMapper {
    void insert(@Param("customer") String customer, @Param("cents") long cents);

    long revenue();
}
