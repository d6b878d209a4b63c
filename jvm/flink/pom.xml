<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>rowferry-flink</artifactId>

  <dependencies>
    <dependency><groupId>io.rowferry</groupId><artifactId>rowferry-core</artifactId><version>${project.version}</version></dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-annotations</artifactId><version>2.3.0</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-core</artifactId><version>2.3.0</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-core-api</artifactId><version>2.3.0</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-table-api-java</artifactId><version>2.3.0</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId><artifactId>flink-table-common</artifactId><version>2.3.0</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>
