<!-- Shared by compose.yaml and the launcher. The defaults are for compose; the launcher sets the variables. -->
<configuration>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <property><name>dfs.namenode.http-address</name><value>${env.HDFS_BIND:-0.0.0.0}:${env.NAMENODE_HTTP_PORT:-9870}</value></property>
  <property><name>dfs.datanode.address</name><value>${env.HDFS_BIND:-0.0.0.0}:${env.DATANODE_DATA_PORT:-9866}</value></property>
  <property><name>dfs.datanode.http.address</name><value>${env.HDFS_BIND:-0.0.0.0}:${env.DATANODE_HTTP_PORT:-9864}</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>${env.HDFS_BIND:-0.0.0.0}:${env.DATANODE_IPC_PORT:-9867}</value></property>

  <!-- WebHDFS redirects clients to this name, so they must be able to resolve it. -->
  <property><name>dfs.datanode.hostname</name><value>${env.DATANODE_HOST:-datanode}</value></property>

  <!-- Closing a file often has to ask twice, and the default pause is 400 ms. -->
  <property><name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name><value>20</value></property>
  <property><name>dfs.client.block.write.locateFollowingBlock.retries</name><value>12</value></property>
</configuration>
