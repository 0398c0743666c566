package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ansiblego/ansible-go-aws/internal/collection"
)

// The test binary came without a collection, as one from `go install` does.
func TestTheEmbeddedCollectionIsWrittenOnceForEachBuild(t *testing.T) {
	home := inProject(t, nil, nil)
	found, err := findInstallation()
	if want := filepath.Join(home, ".ansible/ansible-go-aws/collections"); err != nil || string(found) != want {
		t.Fatalf("found %q, %v; want %q", found, err, want)
	}
	var shells errgroup.Group
	shells.Go(found.prepare)
	shells.Go(found.prepare)
	if err := shells.Wait(); err != nil {
		t.Fatal(err)
	}
	if !exists(filepath.Join(found.switchDir(), "ansible_go_aws.py")) {
		t.Fatal("the switch was not written")
	}

	writeAndPrepare := func(name string) {
		t.Helper()
		if err := (collection.Tree{name: {}}).Write(found.collection()); err != nil {
			t.Fatal(err)
		}
		if err := found.prepare(); err != nil {
			t.Fatal(err)
		}
	}
	const added = "bin/another_platform/build.json"
	writeAndPrepare(added)
	if !exists(filepath.Join(found.collection(), added)) {
		t.Error("a platform that the user added is gone, though the build is the same")
	}
	ownBuild := "bin/" + platform + "/build.json"
	writeAndPrepare(ownBuild)
	if exists(filepath.Join(found.collection(), added)) {
		t.Error("a platform from another build is still there")
	}
	if text, err := os.ReadFile(filepath.Join(found.collection(), ownBuild)); err != nil || len(text) == 0 {
		t.Errorf("%s was not written anew: %v", ownBuild, err)
	}
}

func TestWhichModuleACommandLineNames(t *testing.T) {
	for line, want := range map[string]string{
		"/bin/ansible-go-aws --module ec2_asg - --detach": "ec2_asg - --detach",
		"/bin/ec2_asg args.json":                          "ec2_asg args.json",
		"/tmp/AnsiballZ_ec2_asg args":                     "ec2_asg args",
		"inventory/aws --list":                            "ec2_inventory_groups --list",
		"ansible-go-aws --host web":                       "ec2_inventory_groups --host web",
		"ansible-go-aws ec2_asg name=web":                 "ansible-go-aws ec2_asg name=web",
		"ansible-go-aws --module":                         "ansible-go-aws --module",
	} {
		name, args := moduleCall(strings.Fields(line))
		if got := strings.Join(slices.Insert(args, 0, name), " "); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}
