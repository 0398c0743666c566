// Command fakeaws serves the strict Auto Scaling fake on a loopback port, and
// prints its URL. It answers Auto Scaling calls and load balancer health itself,
// and forwards every other call to moto, where it also looks up launch templates.
//
//	fakeaws -moto http://127.0.0.1:5000 -boot 500ms -warm 200ms
//
// The images that misbehave, such as ami-stuck, are listed in package asgfake.
// Any image whose id, or whose name in moto, ends in "sick" behaves like ami-sick.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

func main() {
	cloud := asgfake.New()
	moto := flag.String("moto", "", "URL of moto, on 127.0.0.1")
	flag.DurationVar(&cloud.Boot, "boot", 500*time.Millisecond, "time that an instance takes to boot")
	flag.DurationVar(&cloud.Drain, "drain", 0, "time that an instance takes to terminate")
	flag.DurationVar(&cloud.Warm, "warm", 0, "time from InService until an instance passes its balancers' checks")
	flag.DurationVar(&cloud.HookTime, "hook", 0, "time that a lifecycle hook's handler takes; without it, hooks time out")
	flag.DurationVar(&cloud.LongestWarmup, "refresh-warmup", 100*time.Millisecond, "longest warm-up of an instance refresh, which is often five minutes; 0 for no limit")
	flag.Parse()
	upstream, err := url.Parse(*moto)
	if err != nil || upstream.Hostname() != "127.0.0.1" {
		log.Fatal("-moto must be a URL on 127.0.0.1")
	}
	api := ec2.New(ec2.Options{
		Region: "us-east-1", BaseEndpoint: moto, Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", ""),
	})
	cloud.FindTemplate = templatesOf(api)
	cloud.IsSick = sickImagesOf(api)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	forward := httputil.NewSingleHostReverseProxy(upstream)
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if scope := r.Header.Get("Authorization"); strings.Contains(scope, "/autoscaling/") || strings.Contains(scope, "/elasticloadbalancing/") {
			cloud.ServeHTTP(w, r)
		} else {
			forward.ServeHTTP(w, r)
		}
	})))
}

func sickImagesOf(api *ec2.Client) func(image string) bool {
	names := map[string]string{} // by image id; the fake calls us under its lock
	return func(image string) bool {
		if _, known := names[image]; !known {
			names[image] = ""
			out, err := api.DescribeImages(context.Background(), &ec2.DescribeImagesInput{ImageIds: []string{image}})
			if err == nil && len(out.Images) == 1 {
				names[image] = aws.ToString(out.Images[0].Name)
			}
		}
		return strings.HasSuffix(image, "sick") || strings.HasSuffix(names[image], "sick")
	}
}

func templatesOf(api *ec2.Client) func(id, name *string) *asgfake.Template {
	return func(id, name *string) *asgfake.Template {
		out, err := api.DescribeLaunchTemplateVersions(context.Background(), &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: id, LaunchTemplateName: name})
		if err != nil || len(out.LaunchTemplateVersions) == 0 {
			return nil
		}
		t := &asgfake.Template{Default: 1}
		for _, version := range out.LaunchTemplateVersions {
			t.ID, t.Name = aws.ToString(version.LaunchTemplateId), aws.ToString(version.LaunchTemplateName)
			if t.Images = append(t.Images, aws.ToString(version.LaunchTemplateData.ImageId)); aws.ToBool(version.DefaultVersion) {
				t.Default = len(t.Images)
			}
		}
		return t
	}
}
