"""A two-node Ray cluster on loopback, in a process of its own.

It prints its address and its second node's process id, kills that node when it reads a line, and
ends with its input.
"""

import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Even with no dashboard and no statistics, this process would ask the cloud's metadata service
# where it runs, and report that statistics are off. Scoring does not need it.
assert hasattr(Node, "start_api_server")
Node.start_api_server = lambda *_, **__: None

NODE_OPTIONS = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "dashboard_agent_listen_port": 0}
# A dead node is noticed in seconds.
HEALTH_CHECK_CONFIG = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
cluster = Cluster()
try:
    cluster.add_node(
        **NODE_OPTIONS, include_dashboard=False, no_monitor=True, _system_config=HEALTH_CHECK_CONFIG
    )
    second = cluster.add_node(**NODE_OPTIONS)
    raylet = second.all_processes["raylet"][0].process.pid
    print(cluster.address, raylet, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
finally:
    cluster.shutdown()
