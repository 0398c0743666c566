package iamrole

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

var withOne = present.With(args{"managed_policies": "one"})

func TestLifecycleThoughReadsLagAndPagesAreShort(t *testing.T) {
	inAccount(t, func(a *account) {
		a.iam.Lag = 4 * time.Second
		a.iam.ShortPages = 1
		// The wait does not cover what a task takes away, so each one here also adds something.
		a.converges(present.With(args{"managed_policies": "one, two", "tags": args{"Team": "a", "n": 1}, "max_session_duration": 7200}))
		a.holds("role node(one two), profile node(node)")

		result := a.converges(present.With(args{"tags": args{"team": "b"}, "purge_tags": false, "description": "Nodes"}))
		a.equal(result, "iam_role.tags", `{"n":"1","team":"b"}`)
		a.equal(result, "iam_role.max_session_duration", "7200")

		a.converges(absent)
		a.holds("profile node()")
		a.converges(present)
		a.holds("role node(), profile node(node)")
		a.converges(purge)
		a.holds("")
	})
}

func TestTheWaitIsBoundedAndOptional(t *testing.T) {
	inAccount(t, func(a *account) {
		a.iam.Lag = time.Hour
		start := time.Now()
		a.run(present.With(args{"wait": false}))
		if time.Since(start) != 0 || a.aws.Count("GetRole") != 1 {
			t.Errorf("wait=false took %v and %d reads", time.Since(start), a.aws.Count("GetRole"))
		}
		other := present.With(args{"name": "other", "wait_timeout": 7})
		ansiblemodtest.Fails(a.t, a.module, other, "wait for role other: timed out after 7s: IAM does not show the role")
	})
}

func TestCheckModeGivesAPlaceholderForTheARN(t *testing.T) {
	inAccount(t, func(a *account) {
		role := a.run(present.Check()).Get("iam_role")
		if !role.Get("made_in_check_mode").Bool() || role.Get("role_name").Str != "node" || role.Get("arn").Str != "made-in-check-mode:iam-role/node" {
			t.Error(role)
		}
	})
}

func TestAnotherRolesProfileIsLeftAlone(t *testing.T) {
	inAccount(t, func(a *account) {
		a.run(present.With(args{"name": "other", "create_instance_profile": false}))
		a.addProfile()
		a.iam.State.Profiles["node"].Role = "other"
		a.refuses(present, "holds another role, other")
		a.run(present.With(args{"create_instance_profile": false}))
		a.run(purge)
		a.holds("role other(), profile node(other)")
	})
}

// addProfile makes a new, empty profile "node", in place of any that exists.
func (a *account) addProfile() {
	delete(a.iam.State.Profiles, "node")
	if _, err := a.iam.CreateInstanceProfile(&iam.CreateInstanceProfileInput{InstanceProfileName: new("node")}); err != nil {
		a.t.Fatal(err)
	}
}

func TestAProfileThatTheRoleIsNotInStays(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addProfile()
		a.equal(a.run(purge), "changed", "false")
		a.run(present.With(args{"create_instance_profile": false}))
		a.equal(a.run(purge), "steps", `["delete role node"]`)
		a.holds("profile node()")
	})
}

func TestARerunFinishesDeletingTheProfileUnlessItWasReplaced(t *testing.T) {
	for replaced, left := range map[bool]string{false: "", true: "profile node()"} {
		inAccount(t, func(a *account) {
			a.run(present)
			a.deny("DeleteInstanceProfile")
			ansiblemodtest.Fails(a.t, a.module, purge, "iam:DeleteInstanceProfile")
			a.holds("role node(), profile node()")
			if replaced {
				a.addProfile()
			}
			a.deny()
			a.run(purge)
			a.holds(left)
		})
	}
}

func TestAPolicyWrittenForPythonIsEnough(t *testing.T) {
	inAccount(t, func(a *account) {
		a.deny("TagRole", "GetInstanceProfile", "GetPolicy", "GetPolicyVersion")
		a.run(present.With(args{"managed_policies": []string{policyPrefix + "one", policyPrefix + "two"}}))
		a.holds("role node(one two), profile node(node)")
		a.run(purge)
		a.holds("")
	})
}

func TestAPolicyThatCannotBeReadCostsNoneThatIsAttached(t *testing.T) {
	inAccount(t, func(a *account) {
		a.run(withOne)
		a.deny("GetPolicy")
		a.equal(a.run(present.With(args{"managed_policies": policyPrefix + "ONE"})), "changed", "false")
		mistyped := args{"managed_policies": policyPrefix + "twox", "assume_role_policy_document": trustDocument("y")}
		a.refuses(present.With(mistyped), "iam:GetPolicy")
		a.holds("role node(one), profile node(node)")
	})
}

func TestTwoRunsCreateTheSameRole(t *testing.T) {
	for _, overtaken := range []string{"CreateRole", "CreateInstanceProfile", "AddRoleToInstanceProfile"} {
		inAccount(t, func(a *account) {
			// The slow run is throttled at one call until the other has finished.
			otherDone := false
			a.aws.Before = func(call awstest.Call) error {
				if call.Actor == "slow" && call.Operation == overtaken && !otherDone {
					return awstest.Throttled
				}
				return nil
			}
			slowARN := make(chan string)
			go func() {
				slowARN <- ansiblemodtest.Run(a.t.Context(), a.t, a.aws.BindFor("slow", Module), withOne).Get("arn").Str
			}()
			time.Sleep(time.Nanosecond)
			result := a.run(withOne)
			a.aws.Do(func() { otherDone = true })
			a.equal(result, "changed", "true")
			a.equal(result, "arn", <-slowARN)
			if a.aws.Count(overtaken) != 2 {
				t.Errorf("the runs did not both try %s", overtaken)
			}
			a.holds("role node(one), profile node(node)")
		})
	}
}

func TestBadInputWritesNothing(t *testing.T) {
	tooMany := args{}
	for n := range 51 {
		tooMany[strconv.Itoa(n)] = n
	}
	for want, bad := range map[string]args{
		"name must be 1 to 64":     {"name": "", "state": "absent"},
		"it is empty":              {"assume_role_policy_document": nil},
		"not JSON: line 2":         {"assume_role_policy_document": "{\n'a': 1}"},
		"start and end with /":     {"path": "k8s"},
		"boundary must be the ARN": {"boundary": "one"},
		"Latin-1":                  {"description": "Nodes \u2014 web"},
		"for the same name":        {"tags": args{"Team": "a", "team": "b"}},
		"51 tags":                  {"tags": tooMany},
		"empty name":               {"managed_policies": ""},
		`named "typo"`:             {"managed_policies": []string{"one", "typo"}},
		"give the ARN of one":      {"managed_policies": "two"},
	} {
		inAccount(t, func(a *account) {
			a.iam.AddAWSPolicy("two", policyDocument("b"))
			a.refuses(present.With(bad), want)
		})
	}
}

func TestLostReplies(t *testing.T) {
	inAccount(t, func(a *account) {
		a.aws.After = func(call awstest.Call) error {
			if call.Writes() && a.aws.Count(call.Operation) == 1 {
				return awstest.LostReply
			}
			return nil
		}
		if arn := a.run(withOne).Get("iam_role.arn").Str; !strings.HasSuffix(arn, ":role/node") {
			t.Errorf("the ARN is %q", arn)
		}
		a.holds("role node(one), profile node(node)")
		a.equal(a.run(purge), "changed", "true")
		a.holds("")
	})
}

func TestAWriteIsRepeatedUntilIAMSeesTheNewRole(t *testing.T) {
	inAccount(t, func(a *account) {
		seen := time.Now().Add(5 * time.Second)
		a.aws.Before = func(call awstest.Call) error {
			if call.Operation == "AddRoleToInstanceProfile" && call.At.Before(seen) {
				return awstest.Refusal("NoSuchEntity", "not yet")
			}
			return nil
		}
		a.run(present)
		a.holds("role node(), profile node(node)")
	})
}

func TestDeniedIsNotAbsent(t *testing.T) {
	inAccount(t, func(a *account) {
		a.run(present)
		a.deny("GetRole")
		a.refuses(absent, "iam:GetRole")
	})
}
