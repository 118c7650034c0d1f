<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.accrete</groupId>
    <artifactId>accrete</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>accrete-peer-spark</artifactId>
  <description>Spark as it comes, for the benchmark's plain MERGE, its scans and its checks.</description>

  <dependencies>
    <dependency>
      <groupId>dev.accrete</groupId>
      <artifactId>accrete-merge</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
