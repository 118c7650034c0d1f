<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.accrete</groupId>
    <artifactId>accrete</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>accrete-merge</artifactId>
  <description>Spark: from the CDC tables and the source to the base tables.</description>

  <dependencies>
    <!-- First, because a class is looked for in each jar in turn, and the merge process needs little else. -->
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
      <version>${iceberg.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.accrete</groupId>
      <artifactId>accrete-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.accrete</groupId>
      <artifactId>accrete-lake</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The DDL grammar needs another ANTLR than Spark's. -->
    <dependency>
      <groupId>dev.accrete</groupId>
      <artifactId>accrete-source</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>io.debezium</groupId>
          <artifactId>debezium-ddl-parser</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.1.2</version>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>32.0.0-jre</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- What Spark needs, as in the engine's own process. -->
          <argLine>-Dfile.encoding=UTF-8 -Duser.timezone=UTC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC -Xss4m
            -Dlog4j2.configurationFile=classpath:accrete-log4j2.properties -Dio.netty.tryReflectionSetAccessible=true
            --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
            --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED</argLine>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
