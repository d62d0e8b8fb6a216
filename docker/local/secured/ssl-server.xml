<!-- The certificate of the NameNodes and the DataNode. -->
<configuration>
  <property><name>ssl.server.keystore.location</name><value>${env.CLUSTER_DIR}/server.p12</value></property>
  <property><name>ssl.server.keystore.type</name><value>pkcs12</value></property>
  <property><name>ssl.server.keystore.password</name><value>${env.KEYSTORE_PASSWORD}</value></property>
  <property><name>ssl.server.keystore.keypassword</name><value>${env.KEYSTORE_PASSWORD}</value></property>
</configuration>
