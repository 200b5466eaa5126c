"""The nodes that the connected Ray has, and those it could get."""

import ray

from harness.sweep.resources import Capacity, Shape


def read_capacity() -> Capacity:
    nodes = [
        Shape(node["Resources"].get("CPU", 0), node["Resources"].get("GPU", 0))
        for node in ray.nodes()
        if node["Alive"]
    ]
    return Capacity(nodes, nodes)
