<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>millrace-onnx</artifactId>
  <description>The model step, with ONNX imported into the tensor IR</description>

  <dependencies>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-engine</artifactId><version>${project.version}</version></dependency>
    <!-- Brings the classes of the ONNX file format. -->
    <dependency><groupId>org.tribuo</groupId><artifactId>tribuo-util-onnx</artifactId><version>4.3.2</version></dependency>
  </dependencies>
</project>
