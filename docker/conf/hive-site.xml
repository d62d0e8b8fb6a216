<!-- Shared by compose.yaml and the launcher. The defaults are for compose; the launcher sets the variables. -->
<configuration>
  <property><name>hive.server2.transport.mode</name><value>http</value></property>
  <property><name>hive.server2.thrift.http.port</name><value>${env.HIVE_HTTP_PORT:-10001}</value></property>
  <property><name>hive.server2.authentication</name><value>${env.HIVE_AUTHENTICATION:-NONE}</value></property>
  <property><name>hive.server2.custom.authentication.class</name><value>PasswordCheck</value></property>
  <property><name>hive.server2.enable.doAs</name><value>false</value></property>
  <property><name>hive.server2.webui.port</name><value>0</value></property>
  <property><name>hive.server2.max.start.attempts</name><value>1</value></property>

  <!-- There is no YARN: Tez runs its jobs inside HiveServer2. -->
  <property><name>hive.execution.engine</name><value>tez</value></property>
  <property><name>hive.exec.submit.local.task.via.child</name><value>false</value></property>
  <property><name>hive.server2.tez.initialize.default.sessions</name><value>false</value></property>
  <property><name>hive.tez.exec.inplace.progress</name><value>false</value></property>
  <property><name>mapreduce.framework.name</name><value>local</value></property>
  <property><name>tez.ignore.lib.uris</name><value>true</value></property>
  <property><name>tez.local.mode</name><value>true</value></property>
  <property><name>tez.local.mode.without.network</name><value>true</value></property>
  <property><name>tez.runtime.optimize.local.fetch</name><value>true</value></property>

  <!-- The metastore is embedded, and creates each of its tables when it first needs it. -->
  <property><name>javax.jdo.option.ConnectionURL</name><value>jdbc:derby:${env.CLUSTER_DIR}/metastore;create=true</value></property>
  <property><name>datanucleus.schema.autoCreateAll</name><value>true</value></property>
  <property><name>hive.metastore.schema.verification</name><value>false</value></property>

  <!-- These would poll metastore tables that were never created, or slow every statement. -->
  <property><name>hive.materializedview.rewriting</name><value>false</value></property>
  <property><name>hive.notification.event.poll.interval</name><value>0</value></property>
  <property><name>hive.scheduled.queries.executor.enabled</name><value>false</value></property>
  <property><name>hive.server2.materializedviews.registry.impl</name><value>DUMMY</value></property>
  <property><name>hive.stats.autogather</name><value>false</value></property>
  <property><name>hive.stats.column.autogather</name><value>false</value></property>
</configuration>
