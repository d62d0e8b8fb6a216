<!-- What the secured cluster adds to the plain one. -->
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <xi:include href="conf/core-site.xml"/>

  <property><name>fs.defaultFS</name><value>hdfs://pair</value></property>
  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
  <property><name>hadoop.proxyuser.hive.hosts</name><value>*</value></property>
  <property><name>hadoop.proxyuser.hive.groups</name><value>*</value></property>

  <!-- Without this filter WebHDFS believes a bare user.name, Kerberos or not. -->
  <property><name>hadoop.http.filter.initializers</name><value>org.apache.hadoop.security.AuthenticationFilterInitializer</value></property>
  <property><name>hadoop.http.authentication.type</name><value>kerberos</value></property>
  <property><name>hadoop.http.authentication.simple.anonymous.allowed</name><value>false</value></property>
  <property><name>hadoop.http.authentication.kerberos.principal</name><value>HTTP/localhost@${env.REALM}</value></property>
  <property><name>hadoop.http.authentication.kerberos.keytab</name><value>${env.CLUSTER_DIR}/servers.keytab</value></property>
  <property><name>hadoop.http.authentication.signature.secret.file</name><value>${env.CLUSTER_DIR}/cookie.secret</value></property>

  <!-- The principals are no users of this machine, so asking it for their groups only takes time. -->
  <property><name>hadoop.user.group.static.mapping.overrides</name><value>hdfs=supergroup;hive=users;alice=users;brief=users</value></property>

  <!-- A dead NameNode is given up at once. -->
  <property><name>ha.failover-controller.graceful-fence.connection.retries</name><value>0</value></property>
</configuration>
