<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>millrace-service</artifactId>
  <description>The long-running service, its API and its dashboard</description>

  <properties>
    <!-- Some of its tests wait out a time limit, and others can run meanwhile. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-metrics</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-registry-prometheus</artifactId><version>1.18.0</version></dependency>
    <dependency><groupId>org.hdrhistogram</groupId><artifactId>HdrHistogram</artifactId><version>2.2.2</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId></dependency>
    <dependency><groupId>tools.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>3.3.0</version></dependency>
    <dependency>
      <groupId>io.projectreactor.netty</groupId><artifactId>reactor-netty-http</artifactId><version>1.4.0</version>
      <exclusions>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http3</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-native-macos</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency><groupId>org.webjars.npm</groupId><artifactId>uplot</artifactId><version>1.6.30</version><scope>runtime</scope></dependency>
    <dependency>
      <groupId>org.webjars.npm</groupId><artifactId>dagre</artifactId><version>0.8.4</version><scope>runtime</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-arrow</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-kafka</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-onnx</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-onnxruntime</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
