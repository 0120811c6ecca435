import os
import subprocess
import sys

import pytest

PROGRAM = """
import os, torch
from functools import partial
from huamei.training.team import assemble

alone = {"store": torch.distributed.HashStore(), "rank": 0, "world_size": 1}
torch.distributed.init_process_group = partial(torch.distributed.init_process_group, **alone)
with assemble():
    torch.optim.AdamW([torch.nn.Parameter(torch.zeros(2))])
for task in os.listdir("/proc/self/task"):
    print(open(f"/proc/self/task/{task}/comm").read())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_team_leaves_no_thread_to_abort_the_exit():
    env = {**os.environ, "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
    threads = subprocess.check_output([sys.executable, "-c", PROGRAM], env=env, text=True)
    assert threads.strip() and "gloo" not in threads
