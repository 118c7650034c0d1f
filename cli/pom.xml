<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.accrete</groupId>
    <artifactId>accrete</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>accrete-cli</artifactId>
  <description>The commands and their output.</description>

  <dependencies>
    <dependency>
      <groupId>dev.accrete</groupId>
      <artifactId>accrete-gate</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.accrete</groupId>
      <artifactId>accrete-control</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.17.3</version>
    </dependency>
  </dependencies>
</project>
