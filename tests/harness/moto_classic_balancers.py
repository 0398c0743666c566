"""Brings moto 5.1's classic load balancers closer to AWS. Each patch names its source in AWS's API reference."""

from typing import Any

from moto.elb.models import ELBBackend, FakeBackend, FakeHealthCheck, FakeListener
from moto.elb.responses import ELBResponse

moto_create = ELBBackend.create_load_balancer
moto_create_listeners = ELBBackend.create_load_balancer_listeners
moto_describe_attributes = ELBResponse.describe_load_balancer_attributes


def keep_instance_side(balancer: Any, requested: list[dict[str, Any]]) -> None:
    """moto drops InstanceProtocol (Listener), and lets only its first instance ports have policies."""
    for request in requested:
        for listener in balancer.listeners:
            if str(listener.load_balancer_port) == str(request.get("LoadBalancerPort")):
                listener.given_instance_protocol = request.get("InstanceProtocol", "").upper()
    known = {int(backend.instance_port) for backend in balancer.backends}
    used = {int(listener.instance_port) for listener in balancer.listeners}
    balancer.backends += [FakeBackend(str(port)) for port in sorted(used - known)]


def create_load_balancer(self: Any, name: str, zones: list[str], ports: list[Any], *args: Any, **kwargs: Any) -> Any:
    """moto gives a new balancer no health check. AWS gives it one ("Health checks" in the user guide)."""
    balancer = moto_create(self, name, zones, ports, *args, **kwargs)
    balancer.health_check = FakeHealthCheck("5", "10", "2", "30", f"TCP:{balancer.listeners[0].instance_port}")
    keep_instance_side(balancer, ports)
    return balancer


def create_load_balancer_listeners(self: Any, name: str, ports: list[Any]) -> Any:
    balancer = moto_create_listeners(self, name, ports)
    if balancer:
        keep_instance_side(balancer, ports)
    return balancer


def delete_load_balancer_listeners(self: Any, name: str, ports: list[str]) -> Any:
    """Given several ports, moto deletes no listener and repeats the others (DeleteLoadBalancerListeners)."""
    balancer = self.get_load_balancer(name)
    unwanted = set(map(int, ports))
    balancer.listeners = [each for each in balancer.listeners if int(each.load_balancer_port) not in unwanted]
    return balancer


def describe_load_balancer_attributes(self: Any) -> Any:
    """moto crashes for an unknown balancer, where AWS says LoadBalancerNotFound (DescribeLoadBalancerAttributes)."""
    [balancer] = self.elb_backend.describe_load_balancers([self._get_param("LoadBalancerName")])
    # moto also adds another copy of the one additional attribute with each change.
    given = balancer.attributes["additional_attributes"]
    balancer.attributes["additional_attributes"] = given[:1] or [("elb.http.desyncmitigationmode", "defensive")]
    return moto_describe_attributes(self)


def instance_protocol(self: Any) -> Any:
    return getattr(self, "given_instance_protocol", "") or self.protocol


def fill() -> None:
    for owner, name, replacement in (
        (ELBBackend, "create_load_balancer", create_load_balancer),
        (ELBBackend, "create_load_balancer_listeners", create_load_balancer_listeners),
        (ELBBackend, "delete_load_balancer_listeners", delete_load_balancer_listeners),
        (ELBResponse, "describe_load_balancer_attributes", describe_load_balancer_attributes),
        (FakeListener, "instance_protocol", property(instance_protocol)),
    ):
        setattr(owner, name, replacement)
