<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>millrace-cluster</artifactId>
  <description>Coordinators, workers, and the running of pipelines on them</description>

  <properties>
    <!-- Some of its tests wait out a time limit, and others can run meanwhile. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-links</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-store</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
