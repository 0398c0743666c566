// Command fakeaws serves the fake account on a loopback port, and prints its URL.
// It answers Auto Scaling and load balancer calls itself. It forwards every other
// call to moto, where it also looks up launch templates and the network.
//
//	fakeaws -moto http://127.0.0.1:5000 -boot 500ms -warm 200ms
//
// The images that misbehave, such as ami-stuck, are listed in package asgfake.
// Any image whose id, or whose name in moto, ends in "sick" behaves like ami-sick.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/allfakes"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
)

func main() {
	motoURL := flag.String("moto", "", "URL of moto, on 127.0.0.1")
	all := flag.Bool("all", false, "serve every fake, so that balancers must be created; without it, any name is that of a balancer that works")
	boot := flag.Duration("boot", 500*time.Millisecond, "time that an instance takes to boot")
	drain := flag.Duration("drain", 0, "time that an instance takes to terminate")
	warm := flag.Duration("warm", 0, "time from InService until an instance passes its balancers' checks")
	hook := flag.Duration("hook", 0, "time that a lifecycle hook's handler takes; without it, hooks time out")
	warmup := flag.Duration("refresh-warmup", 100*time.Millisecond, "longest warm-up of an instance refresh, which is often five minutes; 0 for no limit")
	flag.Parse()
	upstream, err := url.Parse(*motoURL)
	if err != nil || upstream.Hostname() != "127.0.0.1" {
		log.Fatal("-moto must be a URL on 127.0.0.1")
	}
	moto := ec2.New(ec2.Options{
		Region:       awstest.Region,
		BaseEndpoint: motoURL,
		Credentials:  credentials.NewStaticCredentialsProvider("testing", "testing", ""),
	})
	account := awstest.New()
	if *all {
		account = allfakes.New()
		network := ec2fake.Of(account)
		account.Before = func(call awstest.Call) error {
			if call.Writes() && strings.HasPrefix(call.Service, "elasticloadbalancing") {
				return copyNetwork(moto, network)
			}
			return refuseNewInstanceTypes(call)
		}
	}
	groups := asgfake.Of(account)
	groups.Boot = *boot
	groups.Drain = *drain
	groups.Warm = *warm
	groups.HookTime = *hook
	groups.LongestWarmup = *warmup
	groups.FindTemplate = templatesOf(moto)
	groups.IsSick = sickImagesOf(moto)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, route(account, httputil.NewSingleHostReverseProxy(upstream))))
}

// refuseNewInstanceTypes answers as AWS does when a launch configuration has an instance type from after 2022.
// AWS publishes no list. The message is quoted in aws/amazon-ecs-ami#188, and m7i and c7a are reported in aws/aws-cdk.
func refuseNewInstanceTypes(call awstest.Call) error {
	input, isCreate := call.Input.(*autoscaling.CreateLaunchConfigurationInput)
	if !isCreate {
		return nil
	}
	instanceType := aws.ToString(input.InstanceType)
	family, _, _ := strings.Cut(instanceType, ".")
	if slices.Contains([]string{"m7a", "m7i", "c7a"}, family) {
		return awstest.Refusal("ValidationError", "The specified instance type %s is not valid", instanceType)
	}
	return nil
}

// route goes by the service that a request was signed for.
func route(fake, moto http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scope := r.Header.Get("Authorization")
		if strings.Contains(scope, "/autoscaling/") || strings.Contains(scope, "/elasticloadbalancing/") {
			fake.ServeHTTP(w, r)
		} else {
			moto.ServeHTTP(w, r)
		}
	}
}
