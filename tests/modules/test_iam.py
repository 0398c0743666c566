"""The IAM modules as binaries against moto. Their rules are tested in Go, against a stricter fake."""

import json

import pytest


def trust(service="ec2"):
    statement = {"Effect": "Allow", "Principal": {"Service": f"{service}.amazonaws.com"}, "Action": "sts:AssumeRole"}
    return {"Version": "2012-10-17", "Statement": [statement]}


def allow(*actions):
    statement = {"Effect": "Allow", "Action": list(actions), "Resource": "arn:aws:s3:::a+b c/*"}
    return {"Version": "2012-10-17", "Statement": [statement]}


ROLE = {"name": "node", "assume_role_policy_document": trust()}
ABSENT = {"name": "node", "state": "absent"}
POLICY = {"iam_type": "role", "iam_name": "node", "policy_name": "read", "policy_json": allow("s3:GetObject")}


@pytest.fixture
def iam(aws):
    return aws.client("iam")


@pytest.fixture
def managed(iam):
    def create(name):
        return iam.create_policy(PolicyName=name, PolicyDocument=json.dumps(allow("s3:*")))["Policy"]["Arn"]

    return {name: create(name) for name in ("one", "two")}


@pytest.fixture
def converge(modules, proxy):
    """Check mode writes nothing and predicts the run, the run changes, and a second run does not."""

    def run(module, args):
        proxy.calls.clear()
        predicted = modules.run(module, args, check=True, diff=True)
        assert (predicted["changed"], proxy.writes) == (True, [])
        result = modules.run(module, args, diff=True)
        assert (result["changed"], result["diff"], result["steps"]) == (True, predicted["diff"], predicted["steps"])
        assert result["diff"]["before"] != result["diff"]["after"]
        proxy.calls.clear()
        again = modules.run(module, args)
        assert (again["changed"], proxy.writes) == (False, [])
        if "iam_role" in result:  # a changing run builds its result without reading it back
            for key in ("arn", "tags", "attached_policies", "permissions_boundary", "assume_role_policy_document"):
                assert result["iam_role"].get(key) == again["iam_role"].get(key)
        return result

    return run


def holders(iam):
    profiles = iam.list_instance_profiles()["InstanceProfiles"]
    return {profile["InstanceProfileName"]: [role["RoleName"] for role in profile["Roles"]] for profile in profiles}


def attached(iam):
    return sorted(
        policy["PolicyName"] for policy in iam.list_attached_role_policies(RoleName="node")["AttachedPolicies"]
    )


def test_role_lifecycle(iam, managed, modules, converge):
    first = {"managed_policy": "one", "tags": {"Team": "a", "n": 1}, "max_session_duration": "7200", "path": "/k8s/"}
    result = converge("iam_role", ROLE | first)
    assert holders(iam) == {"node": ["node"]}
    assert result["arn"] == result["iam_role"]["arn"] == iam.get_role(RoleName="node")["Role"]["Arn"]
    assert result["iam_role"]["assume_role_policy_document"] == trust()
    assert result["assume_role_policy_document"]["statement"][0]["principal"] == {"service": "ec2.amazonaws.com"}
    assert result["tags"] == [{"key": "Team", "value": "a"}, {"key": "n", "value": "1"}]

    converge("iam_role", ROLE | {"assume_role_policy_document": trust("ecs"), "description": "Nodes"})
    role = iam.get_role(RoleName="node")["Role"]
    assert (role["Description"], role["MaxSessionDuration"], len(role["Tags"])) == ("Nodes", 7200, 2)
    assert (role["AssumeRolePolicyDocument"], attached(iam)) == (trust("ecs"), ["one"])

    more = {"managed_policies": [managed["two"]], "purge_policies": False, "tags": {"team": "b"}, "purge_tags": False}
    assert converge("iam_role", ROLE | more)["iam_role"]["tags"] == {"team": "b", "n": "1"}
    assert attached(iam) == ["one", "two"]
    assert converge("iam_role", ROLE | {"managed_policies": [None], "tags": {}})["iam_role"]["tags"] == {}
    assert attached(iam) == []
    assert "stays at the path /k8s/" in modules.run("iam_role", ROLE | {"path": "/"})["warnings"][0]

    modules.run("iam_role", ROLE | {"managed_policies": "one, two"})
    modules.run("iam_policy", POLICY)
    assert "iam_role" not in converge("iam_role", ABSENT)
    assert (iam.list_roles()["Roles"], holders(iam)) == ([], {"node": []})
    converge("iam_role", ROLE)
    assert holders(iam) == {"node": ["node"]}
    converge("iam_role", ABSENT | {"delete_instance_profile": True})
    assert holders(iam) == {}


def test_role_boundary(iam, managed, converge):
    for boundary in (managed["one"], managed["two"], ""):
        converge("iam_role", ROLE | {"boundary": boundary})
        stored = iam.get_role(RoleName="node")["Role"].get("PermissionsBoundary", {})
        assert stored.get("PermissionsBoundaryArn", "") == boundary
    assert holders(iam) == {"node": ["node"]}


def test_the_emulator_resets_an_omitted_duration_as_aws_does(iam):
    iam.create_role(RoleName="node", AssumeRolePolicyDocument=json.dumps(trust()), MaxSessionDuration=7200)
    iam.update_role(RoleName="node", Description="Nodes")
    assert iam.get_role(RoleName="node")["Role"]["MaxSessionDuration"] == 3600


@pytest.mark.parametrize("kind", ["user", "group", "role"])
def test_policy_lifecycle(iam, modules, converge, tmp_path, kind):
    policy = POLICY | {"iam_type": kind}
    assert not modules.run("iam_policy", policy | {"state": "absent"})["changed"]
    owner = {f"{kind.title()}Name": "node"}
    getattr(iam, f"create_{kind}")(
        **owner, **({"AssumeRolePolicyDocument": json.dumps(trust())} if kind == "role" else {})
    )

    result = converge("iam_policy", policy)
    assert (result[f"{kind}_name"], result["policies"], result["policy_names"]) == ("node", ["read"], ["read"])
    wider = allow("s3:GetObject", "s3:PutObject")
    converge("iam_policy", policy | {"policy_json": wider})
    assert getattr(iam, f"get_{kind}_policy")(**owner, PolicyName="read")["PolicyDocument"] == wider

    file = tmp_path / "policy.json"
    file.write_text(json.dumps(allow("s3:PutObject", "s3:GetObject"), indent=4), encoding="utf-8-sig", newline="\r\n")
    same = policy | {"policy_json": None, "policy_document": str(file)}
    assert not modules.run("iam_policy", same)["changed"]
    assert not modules.run("iam_policy", same | {"policy_name": "copy", "skip_duplicates": True})["changed"]
    converge("iam_policy", same | {"policy_name": "copy"})
    assert converge("iam_policy", policy | {"state": "absent"})["policy_names"] == ["copy"]


def test_role_facts(modules, managed):
    modules.run("iam_role", ROLE | {"path": "/k8s/a/", "tags": {"Team": "x"}, "managed_policies": "one"})
    modules.run("iam_role", ROLE | {"name": "other", "path": "/k8s-old/"})
    modules.run("iam_policy", POLICY)
    assert modules.run("iam_role_facts", {"name": "nobody"})["iam_roles"] == []
    assert len(modules.run("iam_role_facts")["iam_roles"]) == 2
    assert [role["role_name"] for role in modules.run("iam_role_facts", {"path_prefix": "k8s"})["iam_roles"]] == [
        "node"
    ]

    [old] = modules.run("iam_role_facts", {"name": "node"})["iam_roles"]
    assert (old["tags"], old["inline_policies"]) == ([{"key": "Team", "value": "x"}], ["read"])
    assert old["managed_policies"] == [{"policy_name": "one", "policy_arn": managed["one"]}]
    assert (old["assume_role_policy_document"]["version"], old["assume_role_policy_document_raw"]) == (
        "2012-10-17",
        trust(),
    )

    [new] = modules.run("iam_role_facts", {"name": "node", "_ansible_module_name": "iam_role_info"})["iam_roles"]
    assert (new["tags"], new["assume_role_policy_document"]) == ({"Team": "x"}, trust())
    assert new["instance_profiles"][0]["roles"][0]["assume_role_policy_document"] == trust()
