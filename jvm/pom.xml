<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.rowferry</groupId>
  <artifactId>rowferry</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>

  <modules>
    <module>core</module>
    <module>hadoop</module>
    <module>spark-3.5</module>
    <module>spark-4</module>
    <module>hive</module>
    <module>flink</module>
    <module>pig-cascading-crunch</module>
    <module>checks</module>
  </modules>

  <!-- Hosts supply every dependency, so modules name only the jars that they compile against. -->
  <properties>
    <revision>0</revision>
    <hadoop.version>3.3.4</hadoop.version>
    <jackson.version>2.12.7</jackson.version>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <build>
    <directory>${maven.multiModuleProjectDirectory}/../build/jvm/${project.artifactId}</directory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <!-- "path" and "classfile" report faults of other projects' jars. -->
            <arg>-Xlint:all,-path,-classfile</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
