<!-- What the secured cluster adds to the plain one. -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <xi:include href="conf/hive-site.xml"/>

  <property><name>hive.server2.thrift.bind.host</name><value>localhost</value></property>
  <property><name>hive.server2.authentication</name><value>KERBEROS</value></property>
  <property><name>hive.server2.authentication.kerberos.principal</name><value>hive/localhost@${env.REALM}</value></property>
  <property><name>hive.server2.authentication.kerberos.keytab</name><value>${env.CLUSTER_DIR}/servers.keytab</value></property>
  <property><name>hive.server2.authentication.spnego.principal</name><value>HTTP/localhost@${env.REALM}</value></property>
  <property><name>hive.server2.authentication.spnego.keytab</name><value>${env.CLUSTER_DIR}/servers.keytab</value></property>

  <!-- Hive names YARN as the renewer of its HDFS tokens, even where there is no YARN. -->
  <property><name>yarn.resourcemanager.principal</name><value>hive/localhost@${env.REALM}</value></property>

  <property><name>hive.server2.use.SSL</name><value>true</value></property>
  <property><name>hive.server2.keystore.path</name><value>${env.CLUSTER_DIR}/server.p12</value></property>
  <property><name>hive.server2.keystore.type</name><value>PKCS12</value></property>
  <property><name>hive.server2.keystore.password</name><value>${env.KEYSTORE_PASSWORD}</value></property>

  <property><name>hive.server2.support.dynamic.service.discovery</name><value>true</value></property>
  <property><name>hive.zookeeper.quorum</name><value>${env.CLUSTER_ZOOKEEPER}</value></property>
  <property><name>hive.zookeeper.kerberos.enabled</name><value>false</value></property>
</configuration>
