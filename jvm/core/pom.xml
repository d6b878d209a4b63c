<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>rowferry-core</artifactId>
</project>
