"""Auto Scaling groups, what they launch from, their roles, and the look-ups around them."""

from tests.bench import cases
from tests.bench.cases import Row
from tests.bench.conditions import NEAR

# A launch template that stands in for a launch configuration wins over a real one of the same name. So the template
# has to be looked for every time, which is done alongside the other call.
STAND_IN = {"DescribeLaunchTemplates": 1}
# These ask for the details of a thing at the same time as for the thing, which here turns out not to exist.
ASKED_EARLY = {
    "`ec2_launch_template`, already absent": {"DescribeLaunchTemplateVersions": 1},
    "`iam_role`, already absent": {
        "ListAttachedRolePolicies": 1,
        "ListInstanceProfilesForRole": 1,
        "ListRolePolicies": 1,
    },
}

ROWS = {
    "reads": Row(cases.reads, extra_calls={"`ec2_lc_facts`, one by name": STAND_IN}),
    "writes": Row(cases.writes, extra_calls={"`ec2_lc`, already absent": STAND_IN} | ASKED_EARLY),
    "refreshes": Row(cases.refreshes, needs_fake=True),
    "instances": Row(cases.instances(2000, 3), large=True),
    "fleet": Row(cases.instances(20000, 2, [NEAR]), large=True, tenfold_of="instances"),
    "groups": Row(cases.many_groups, large=True),
    "roles": Row(cases.many_roles, large=True),
    "vpcs": Row(cases.many_vpcs, large=True),
}
