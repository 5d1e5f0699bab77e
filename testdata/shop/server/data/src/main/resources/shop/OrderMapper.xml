<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="shop.OrderMapper">
  <insert id="insert">
    insert into ledger (customer, cents) values (#{customer}, #{cents})
  </insert>

  <select id="revenue" resultType="long">
    select coalesce(sum(cents), 0) from ledger
  </select>
</mapper>
