<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>millrace-onnxruntime</artifactId>
  <description>ONNX Runtime for the models that are not imported</description>

  <dependencies>
    <dependency><groupId>dev.millrace</groupId><artifactId>millrace-engine</artifactId><version>${project.version}</version></dependency>
    <!-- The next version sends telemetry from Linux by default. -->
    <dependency><groupId>com.microsoft.onnxruntime</groupId><artifactId>onnxruntime</artifactId><version>1.28.0</version></dependency>
  </dependencies>
</project>
