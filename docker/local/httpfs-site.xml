<configuration>
  <property><name>httpfs.http.hostname</name><value>127.0.0.1</value></property>
  <property><name>httpfs.http.port</name><value>${env.HTTPFS_PORT}</value></property>
</configuration>
