<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>rowferry-hadoop</artifactId>

  <dependencies>
    <dependency><groupId>io.rowferry</groupId><artifactId>rowferry-core</artifactId><version>${project.version}</version></dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId><artifactId>hadoop-client-api</artifactId><version>${hadoop.version}</version><scope>provided</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>
