"""The servers of `docker/cluster --secured`, seen through curl, requests and impyla."""

import io
import json
import os
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import requests
from impala._thrift_api import ThriftClient
from impala._thrift_gen.TCLIService import ttypes
from impala.hiveserver2 import HiveServer2Connection, HS2Service
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TTransport import TTransportBase

from support.cluster import LAUNCHER, Cluster
from support.hdfs import HdfsFolder
from support.hive import HiveDatabase
from support.waiting import PATIENCE_S

NEGOTIATE = ("--negotiate", "--user", ":")


class SecuredCluster(Cluster):
    """The one that the environment names. The tests have alice's ticket."""

    def __init__(self):
        self.folder = Path(os.environ["CLUSTER_DIR"])
        super().__init__(self.folder, os.getpid())
        self.ca_file = os.environ["CLUSTER_CA_FILE"]
        self.zookeeper = os.environ["CLUSTER_ZOOKEEPER"]
        urls = enumerate(self.webhdfs.split(","), start=1)
        self.namenodes = {f"namenode{n}": f"https://{urlsplit(url).netloc}" for n, url in urls}

    def curl(self, url, *arguments, body=None):
        """Returns the status, which is 0 for a dead server, and the body."""
        command = ["curl", "-q", "-s", "--cacert", self.ca_file, "-w", "%{http_code}", *arguments]
        result = subprocess.run(
            [*command, url], input=body, stdout=subprocess.PIPE, timeout=PATIENCE_S
        )
        return int(result.stdout[-3:]), result.stdout[:-3]

    def roles(self):
        """The names of the active NameNode and of the other one."""
        first, second = self.namenodes
        is_first = self.curl(f"{self.namenodes[first]}/isActive", *NEGOTIATE)[0] == 200
        return (first, second) if is_first else (second, first)

    def activate(self, namenode):
        subprocess.run([LAUNCHER, "--secured", "--activate", namenode], check=True)

    def kill(self, server):
        os.kill(int((self.folder / f"{server}.pid").read_text()), signal.SIGKILL)

    def ask_hdfs(self, method, request):
        url = f"{self.namenodes[self.roles()[0]]}/webhdfs/v1{request}"
        status, body = self.curl(url, *NEGOTIATE, "--request", method)
        assert status == 200, body
        return body and json.loads(body)

    def cancel_hdfs_token(self, token):
        self.ask_hdfs("PUT", f"/?op=CANCELDELEGATIONTOKEN&token={token}")

    def hive_client(self):
        return ThriftClient(TBinaryProtocol(_CurlTransport(self)))

    def cancel_hive_token(self, token):
        client = self.hive_client()
        session = client.OpenSession(ttypes.TOpenSessionReq()).sessionHandle
        reply = client.CancelDelegationToken(ttypes.TCancelDelegationTokenReq(session, token))
        client.CloseSession(ttypes.TCloseSessionReq(session))
        assert reply.status.statusCode == ttypes.TStatusCode.SUCCESS_STATUS, reply.status

    def keytab_only(self, user):
        """The environment of a process that has a keytab and no ticket."""
        return {"KRB5CCNAME": "MEMORY:own", "KRB5_CLIENT_KTNAME": self.folder / f"{user}.keytab"}

    def no_credentials(self):
        absent = f"FILE:{self.folder}/absent"
        return {"KRB5CCNAME": absent, "KRB5_CLIENT_KTNAME": absent}

    def kinit(self, user, cache):
        command = ["kinit", "-k", "-t", self.folder / f"{user}.keytab", "-c", cache, user]
        subprocess.run(command, check=True)


class _CurlTransport(TTransportBase):
    """Impyla's own Kerberos would need a compiled module."""

    def __init__(self, cluster):
        self._cluster = cluster
        self._request = b""
        self._reply = io.BytesIO()

    def isOpen(self):
        return True

    def write(self, data):
        self._request += data

    def read(self, size):
        return self._reply.read(size)

    def flush(self):
        body, self._request = self._request, b""
        post = ["--header", "Content-Type: application/x-thrift", "--data-binary", "@-"]
        status, reply = self._cluster.curl(self._cluster.hive, *NEGOTIATE, *post, body=body)
        assert status == 200, reply
        self._reply = io.BytesIO(reply)


class SecuredDatabase(HiveDatabase):
    """One that Waypost has made."""

    def __init__(self, cluster, name):
        super().__init__(cluster.hive, name)
        self._cluster = cluster

    def _connect(self):
        service = HS2Service(self._cluster.hive_client())
        self._connection = HiveServer2Connection(service, default_db=self.name)
        self._cursor = self._connection.cursor(user="alice")


class SecuredFolder(HdfsFolder):
    """`url` names both NameNodes. Each call goes to the active one."""

    def __init__(self, cluster, path):
        self.path = path
        self.url = ",".join(origin + path for origin in cluster.namenodes.values())
        self._cluster = cluster
        self._token = cluster.ask_hdfs("GET", "/?op=GETDELEGATIONTOKEN")["Token"]["urlString"]
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.verify = cluster.ca_file

    def _call(self, method, operation, path, body=None, **parameters):
        parameters |= {"op": operation, "delegation": self._token}
        for origin in self._cluster.namenodes.values():
            url = f"{origin}/webhdfs/v1{self.path}/{path}"
            try:
                reply = self._session.request(method, url, parameters, body, timeout=PATIENCE_S)
            except requests.ConnectionError:
                continue
            if reply.status_code != 403 or "Standby" not in reply.text:
                assert reply.ok or reply.status_code == 404, reply.text
                return reply
        raise AssertionError("no NameNode is active")

    def owner(self, path):
        return self._call("GET", "GETFILESTATUS", path).json()["FileStatus"]["owner"]
