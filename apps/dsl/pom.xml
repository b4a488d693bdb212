<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>millrace</artifactId>
  <description>The Java DSL and the pipeline file</description>

  <dependencies>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-engine</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-operators</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-files</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-scheduler</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-cpu</artifactId><version>${project.version}</version><scope>runtime</scope></dependency>
    <dependency><groupId>org.snakeyaml</groupId><artifactId>snakeyaml-engine</artifactId><version>3.0.1</version></dependency>
    <dependency><groupId>org.reactivestreams</groupId><artifactId>reactive-streams-tck</artifactId><version>1.0.4</version><scope>test</scope></dependency>
    <dependency><groupId>org.testng</groupId><artifactId>testng</artifactId><version>7.12.0</version><scope>test</scope></dependency>
    <dependency><groupId>org.junit.support</groupId><artifactId>testng-engine</artifactId><version>1.1.0</version><scope>test</scope></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
