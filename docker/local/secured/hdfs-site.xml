<!-- What the secured cluster adds to the plain one. -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <xi:include href="conf/hdfs-site.xml"/>

  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>dfs.data.transfer.protection</name><value>authentication</value></property>
  <property><name>dfs.http.policy</name><value>HTTPS_ONLY</value></property>
  <property><name>dfs.datanode.https.address</name><value>localhost:${env.DATANODE_HTTPS_PORT}</value></property>
  <property><name>dfs.datanode.kerberos.principal</name><value>hdfs/localhost@${env.REALM}</value></property>
  <property><name>dfs.datanode.keytab.file</name><value>${env.CLUSTER_DIR}/servers.keytab</value></property>
  <property><name>dfs.namenode.kerberos.principal</name><value>hdfs/localhost@${env.REALM}</value></property>
  <property><name>dfs.namenode.keytab.file</name><value>${env.CLUSTER_DIR}/servers.keytab</value></property>
  <property><name>dfs.web.authentication.kerberos.principal</name><value>HTTP/localhost@${env.REALM}</value></property>
  <property><name>dfs.web.authentication.kerberos.keytab</name><value>${env.CLUSTER_DIR}/servers.keytab</value></property>

  <!-- The NameNodes share a folder in place of JournalNodes. Each is told its name by -Dnamenode. -->
  <property><name>dfs.nameservices</name><value>pair</value></property>
  <property><name>dfs.ha.namenodes.pair</name><value>namenode1,namenode2</value></property>
  <property><name>dfs.ha.namenode.id</name><value>${namenode}</value></property>
  <property><name>dfs.ha.fencing.methods</name><value>shell(true)</value></property>
  <property><name>dfs.namenode.name.dir</name><value>file://${env.CLUSTER_DIR}/${namenode}</value></property>
  <property><name>dfs.namenode.shared.edits.dir</name><value>file://${env.CLUSTER_DIR}/edits</value></property>
  <property><name>dfs.namenode.rpc-address.pair.namenode1</name><value>localhost:${env.NAMENODE1_RPC_PORT}</value></property>
  <property><name>dfs.namenode.rpc-address.pair.namenode2</name><value>localhost:${env.NAMENODE2_RPC_PORT}</value></property>
  <property><name>dfs.namenode.https-address.pair.namenode1</name><value>localhost:${env.NAMENODE1_HTTPS_PORT}</value></property>
  <property><name>dfs.namenode.https-address.pair.namenode2</name><value>localhost:${env.NAMENODE2_HTTPS_PORT}</value></property>
  <property><name>dfs.client.failover.proxy.provider.pair</name><value>org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider</value></property>

  <!-- The DataNode is a client too. By default it sleeps a second or so before it tries the other NameNode. -->
  <property><name>dfs.client.failover.sleep.base.millis</name><value>100</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1s</value></property>
</configuration>
