"""A web tier behind an application load balancer, through Ansible."""

PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - elb_target_group: {name: web, state: present, protocol: http, port: "{{ 80 }}", vpc_id: "{{ vpc }}"}
      register: web
    - elb_application_lb:
        name: shop
        subnets: "{{ subnets }}"
        security_groups: [web]
        listeners:
          - Protocol: HTTPS
            Port: "{{ 443 }}"
            SslPolicy: ELBSecurityPolicy-2016-08
            Certificates: [{CertificateArn: "{{ certificate }}"}]
            DefaultActions: [{Type: forward, TargetGroupArn: "{{ web.target_group_arn }}"}]
            Rules:
              - Priority: "1"
                Conditions: [{Field: path-pattern, Values: [/admin/*]}]
                Actions:
                  - Type: authenticate-oidc
                    AuthenticateOidcConfig:
                      Issuer: https://login.invalid
                      AuthorizationEndpoint: https://login.invalid/authorize
                      TokenEndpoint: https://login.invalid/token
                      UserInfoEndpoint: https://login.invalid/user
                      ClientId: shop
                      ClientSecret: "{{ secret }}"
                  - {Type: forward, TargetGroupName: web}
    - ec2_lc: {name: web, image_id: "{{ image }}", instance_type: t3.small}
    - ec2_asg:
        name: web
        launch_config_name: web
        min_size: 0
        max_size: 1
        vpc_zone_identifier: "{{ subnets }}"
        target_group_arns: ["{{ web.target_group_arn }}"]
"""


def test_a_first_deployment_and_a_new_secret(ansible, aws, world, proxy):
    certificate = aws.client("acm").request_certificate(DomainName="shop.invalid")["CertificateArn"]
    variables = {"vpc": world.vpc_id, "subnets": world.subnet_ids, "image": world.image_id, "certificate": certificate}

    def deploy(secret, *options):
        run = ansible.play(PLAY, "--diff", *options, variables=variables | {"secret": secret})
        assert secret not in run.output + repr(run.tasks)
        return run

    assert len(deploy("first-secret", "--check").changed) == 4
    assert proxy.writes == []
    first = deploy("first-secret")
    assert len(first.changed) == 4
    assert "made-in-check-mode" not in repr([task.result for task in first.tasks])
    assert deploy("first-secret").changed == []
    assert deploy("second-secret").changed == ["elb_application_lb"]


SLIPS = """
- hosts: localhost
  gather_facts: false
  tasks:
    - elb_application_lb:
        name: shop
        listeners:
          - DefaultActions:
              - AuthenticateOidcConfig: {ClientSecret:hunter2}
              - AuthenticateOidcConfig: {ClientSecret: start,Ahunter2, ClientId: shop}
"""


def test_a_secret_that_yaml_took_for_a_name_is_not_shown(ansible):
    run = ansible.play(SLIPS, fails=True)
    assert "Is a space missing after ClientSecret:?" in run.failure
    assert "hunter2" not in repr(run.tasks)
