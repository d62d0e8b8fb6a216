<!-- The jars of HBase and Pig. Each profile is one class path, since they bring different Hadoops. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>waypost</groupId>
  <artifactId>neighbours</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>hbase</id>
      <dependencies>
        <!-- The gateway brings the server with it. -->
        <dependency>
          <groupId>org.apache.hbase</groupId>
          <artifactId>hbase-rest</artifactId>
          <version>2.6.1</version>
          <exclusions>
            <!-- Ranges of versions, which make Maven look outside Maven Central. -->
            <exclusion>
              <groupId>org.glassfish</groupId>
              <artifactId>javax.el</artifactId>
            </exclusion>
            <exclusion>
              <groupId>net.minidev</groupId>
              <artifactId>json-smart</artifactId>
            </exclusion>
            <!-- An older rival of the servlet classes that the gateway needs. -->
            <exclusion>
              <groupId>javax.servlet</groupId>
              <artifactId>servlet-api</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <id>pig</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-client</artifactId>
          <version>3.3.6</version>
        </dependency>
        <dependency>
          <groupId>org.apache.pig</groupId>
          <artifactId>pig</artifactId>
          <version>0.18.0</version>
          <!-- Local mode uses none of these. -->
          <exclusions>
            <exclusion>
              <groupId>javax.servlet</groupId>
              <artifactId>servlet-api</artifactId>
            </exclusion>
            <exclusion>
              <groupId>junit</groupId>
              <artifactId>junit</artifactId>
            </exclusion>
            <exclusion>
              <groupId>org.codehaus.groovy</groupId>
              <artifactId>groovy-all</artifactId>
            </exclusion>
            <exclusion>
              <groupId>org.glassfish</groupId>
              <artifactId>javax.el</artifactId>
            </exclusion>
            <exclusion>
              <groupId>org.hsqldb</groupId>
              <artifactId>hsqldb</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.parquet</groupId>
          <artifactId>parquet-pig</artifactId>
          <version>1.13.1</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
