"""IAM policy documents."""


def document(**statement):
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]}


TRUST = document(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"})
READ = document(Action=["ec2:DescribeInstances", "ec2:DescribeTags"], Resource="*")
WRITE = document(Action="ec2:CreateTags", Resource="*")
