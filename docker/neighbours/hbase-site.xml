<!-- One process holds ZooKeeper, the master and a region server. The launcher sets the variables. -->
<configuration>
  <property><name>hbase.cluster.distributed</name><value>false</value></property>
  <property><name>hbase.tmp.dir</name><value>${java.io.tmpdir}/hbase</value></property>
  <property><name>hbase.rootdir</name><value>file://${java.io.tmpdir}/tables</value></property>

  <!-- A local folder cannot promise what HDFS does. -->
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>

  <!-- Nobody has to log in, so everything stays on loopback and the web consoles are off. -->
  <property><name>hbase.rest.host</name><value>127.0.0.1</value></property>
  <property><name>hbase.rest.port</name><value>${rest.port}</value></property>
  <!-- The settings for Kerberos count only if the launcher chooses AuthFilter. -->
  <property><name>hbase.rest.filter.classes</name><value>org.apache.hadoop.hbase.rest.filter.${rest.filter}</value></property>
  <property><name>hbase.rest.authentication.type</name><value>kerberos</value></property>
  <property><name>hbase.rest.authentication.kerberos.principal</name><value>HTTP/localhost</value></property>
  <property><name>hbase.rest.authentication.kerberos.keytab</name><value>gateway.keytab</value></property>
  <property><name>hbase.rest.authentication.kerberos.name.rules</name><value>RULE:[1:$1]</value></property>
  <property><name>hadoop.security.auth_to_local</name><value>RULE:[1:$1]</value></property>
  <property><name>hbase.rest.info.port</name><value>-1</value></property>
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>${zookeeper.port}</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.port</name><value>0</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.port</name><value>0</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>

  <!-- The defaults wait for more region servers, and poll slowly for each change of a table. -->
  <property><name>hbase.master.wait.on.regionservers.maxtostart</name><value>1</value></property>
  <property><name>hbase.client.pause</name><value>30</value></property>
  <property><name>hbase.client.retries.number</name><value>40</value></property>
</configuration>
