<?xml version="1.0"?>
<!--
  In place of Hadoop's list of defaults, which Iceberg has it parse anew for every Parquet file: some 10 ms each time.
  Accrete uses none of Hadoop's file systems, and Hadoop's code has its other defaults too.
-->
<configuration>
  <property>
    <name>hadoop.tmp.dir</name>
    <value>${java.io.tmpdir}/hadoop</value>
  </property>
</configuration>
