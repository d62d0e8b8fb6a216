<!-- Shared by compose.yaml and the launcher. The defaults are for compose; the launcher sets the variables. -->
<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://${env.NAMENODE_HOST:-namenode}:${env.NAMENODE_RPC_PORT:-8020}</value></property>
  <property><name>hadoop.tmp.dir</name><value>${env.CLUSTER_DIR}/hadoop</value></property>
</configuration>
