package main

import "github.com/ansiblego/ansible-go-aws/internal/differences"

const differencesIntro = `Our modules take every name and option of amazon.aws and community.aws 12.0.0, and of Ansible 2.x. This page lists where they
then behave differently. You need not read it all: [` + "`ansible-go-aws check`" + `](check.md) prints the differences that apply to your tasks.`

const hurtsIntro = `These can stop a playbook that works today, or make it change something that it did not change before.`

const differencesMethod = "`make test-compat`" + ` sends the same tasks to our modules and to those of release 12.0.0, on moto and our fake of Auto Scaling,
and compares the results and what is left in the account. It fails on a difference that is not on this page. It covers about half
of the rows, and none of those on Ansible 2.x. Nothing was compared on AWS itself.`

// differencesPage returns docs/differences.md.
func differencesPage(list differences.List) []byte {
	var p page
	p.title("Differences from the Python modules", "internal/differences")
	p.paragraph(differencesIntro)

	var hurting []differences.Difference
	others := make([][]differences.Difference, len(list))
	for i, area := range list {
		for _, difference := range area.Differences {
			if difference.Hurts {
				hurting = append(hurting, difference)
			} else {
				others[i] = append(others[i], difference)
			}
		}
	}
	p.differences("What can hurt", hurtsIntro, hurting)
	for i, area := range list {
		p.differences(area.Title, area.Intro, others[i])
	}
	p.paragraph("## How this list is tested")
	p.paragraph(differencesMethod)
	return p.Bytes()
}

func (p *page) differences(title, intro string, rows []differences.Difference) {
	p.paragraph("## " + title)
	if intro != "" {
		p.paragraph(intro)
	}
	p.header("What differs", "What to do")
	for _, row := range rows {
		p.row(row.What, row.Do)
	}
}
