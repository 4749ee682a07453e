package hosts

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"ferry/internal/fault"
)

func TestListGivesTheRolesAndAddressesThatItStates(t *testing.T) {
	const expected = "a=192.0.2.1:worker b=192.0.2.2:master+edge"
	for _, text := range []string{
		"主机名,IP地址,角色\na,192.0.2.1,worker\nb,192.0.2.2,master+edge",
		"序号,主机名称,业务IP,节点类型,备注\n1,a,192.0.2.1,工作节点,新机器，待上架\n2,b,192.0.2.2,主节点，边缘节点,",
		"主機名稱\tIP位址\t角色\t機櫃\na\t192.0.2.1\t從節點\tA1\nb\t192.0.2.2\t主節點、閘道\tA2",
		"服务器,,\n,,\n角色（必填）,主机名 (Hostname),ＩＰ　地址\n计算节点,a,１９２．０．２．１\nMaster节点／网关,b,192.0.2.2",
		"主机名，IP地址，角色\na，192.0.2.1，数据节点\nb,192.0.2.2，管理节点，客户端",
		"主机名；IP；角色\na；192.0.2.1；从\nb；192.0.2.2；主节点兼边缘节点",
		"主机名,IP,角色\na，192.0.2.1，worker\nb,192.0.2.2,主节点（Master）+edge",
		"主机名 IP地址 角色\na　192.0.2.1　工作节点\nb 192.0.2.2 主节点 边缘节点",
		"a，192.0.2.1，worker\nb；192.0.2.2；master、edge",
		"192.0.2.1 a 工作節點\n192.0.2.2 b 主節點 邊緣節點",
		"hostname,带外IP,业务地址,role\na,198.51.100.1,192.0.2.1,worker\nb,198.51.100.2,192.0.2.2,master/edge",
		"主机名,管理IP,IP,网关,子网掩码,角色\na,198.51.100.1,192.0.2.1,192.0.2.254,255.255.255.0,从节点\nb,198.51.100.2,192.0.2.2,192.0.2.254,255.255.255.0,主节点+edge",
		"Host,iLO IP,IP (BMC),IP,Gateway,VIP,Role\na,198.51.100.1,203.0.113.1,192.0.2.1,192.0.2.254,,worker\nb,198.51.100.2,203.0.113.2,192.0.2.2,192.0.2.254,192.0.2.9,master|edge",
		"序号,主机名,IP,角色\n#N/A,a,192.0.2.1,worker\n#REF!,b,192.0.2.2,master+edge",
		",带外,业务,\n主机名,IP,IP,角色\na,198.51.100.1,192.0.2.1,worker\nb,198.51.100.2,192.0.2.2,master+edge",
		"#,Hostname,Private IP,Role,Eigentümer\n1,a,192.0.2.1,worker,Labor\n2,b,192.0.2.2,master+edge,Betrieb",
		"host,ip,role,Gr\xf6\xdfe\na,192.0.2.1,worker,gro\xdf\nhost,ip,role,Gr\xf6\xdfe\nb,192.0.2.2,master+edge,klein",
	} {
		if actual, err := clusterFrom(t, text); actual != expected {
			t.Errorf("%q: got %s, %v", text, actual, err)
		}
	}
}

func TestAuxiliaryColumnIsNeverTheAddress(t *testing.T) {
	for _, heading := range []string{
		"BMC IP", "bmc_ip", "BMCIP", "IPMI", "IPMI Address", "iLO", "iDRAC IP", "Management IP", "mgmt-ip", "Out-of-band IP", "Gateway", "VIP", "Virtual IP",
		"带外IP", "帶外IP", "IP（带外）", "管理IP", "管理口地址", "BMC地址", "网关", "網關IP", "預設閘道", "虚拟IP", "浮动IP",
	} {
		actual, err := clusterFrom(t, "hostname,"+heading+",role\na,198.51.100.1,worker\nb,198.51.100.2,master")
		if actual != "a:worker b:master" {
			t.Errorf("%s: got %s, %v", heading, actual, err)
		}
	}
}

func TestCommentsAndNotesAreNotReadAsColumns(t *testing.T) {
	for _, text := range []string{
		"#\tIP\thostname\n192.0.2.1\ta\n192.0.2.2\tb",
		"host,ip,notes\na,192.0.2.1,knowledge base\nb,192.0.2.2,was 198.51.100.2",
	} {
		if actual, err := clusterFrom(t, text); actual != "a=192.0.2.1:master b=192.0.2.2:worker" {
			t.Errorf("%q: got %s, %v", text, actual, err)
		}
	}
}

func TestColumnsThatCannotContainRolesAreSkipped(t *testing.T) {
	text := "序号,主机名,用户名,SSH端口,密码,机架,Kerne,Speicher,Leer\n1,a,ops,2222,secret,A1,16,64 GB,\n2,b,ops,2222,secret,A2,32,1 TB,"
	if actual, err := clusterFrom(t, text); actual != "a:master(ops@a:2222) b:worker(ops@b:2222)" {
		t.Errorf("got %s, %v", actual, err)
	}
}

func TestAmbiguousListNamesTheColumnOrLine(t *testing.T) {
	encode := func(e encoding.Encoding, text string) string {
		encoded, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for _, c := range []struct {
		text    string
		phrases []string
	}{
		{"host,业务IP,内网IP\na,192.0.2.1,198.51.100.1", []string{`"业务IP"`, `"内网IP"`, `"address"`}},
		{"host,Storage IP,IP\na,198.51.100.1,192.0.2.1", []string{`"Storage IP"`, `"IP"`, "both"}},
		{"host,ip,\na,192.0.2.1,198.51.100.1", []string{`"ip"`, "3 (no heading)"}},
		{"host,ip\n192.0.2.1,198.51.100.1", []string{"list:2:", "two addresses"}},
		{"host,внешний IP\na,192.0.2.1", []string{`"внешний IP"`, "addresses"}},
		{"BMC IP,role\n192.0.2.1,worker\n192.0.2.2,master", []string{`"BMC IP"`, "never"}},
		{"BMC_IP\n192.0.2.1\n192.0.2.2", []string{`"BMC_IP"`}},
		{"hostname bmc_ip role\na 192.0.2.1 worker\nb 192.0.2.2 master", []string{`"bmc_ip"`, "commas"}},
		{"ホスト名,IP,role\na,192.0.2.1,worker\nb,192.0.2.2,master", []string{`"ホスト名"`, `"hostname"`}},
		{"host,役割\na,ワーカー\nb,マスター", []string{`"役割"`, `"role"`}},
		{"host,Funktion\na,dn1\nb,nn1", []string{`"Funktion"`, "roles"}},
		{"Rechner;Adresse;Rolle\na;192.0.2.1;Arbeiter\nb;192.0.2.2;Meister", []string{`"Rechner"`, `"Adresse"`, `"Rolle"`}},
		{"host,Chef\na,0\nb,1", []string{`"Chef"`, "roles"}},
		{"hostname,master,worker\na,,x\nb,x,", []string{`"master"`, `"worker"`}},
		{"host,\na,\nb,Meister", []string{"2 (no heading)", "roles"}},
		{"主机名,备注\na,\nb,这是主节点", []string{`"备注"`, "roles"}},
		{"host,role,Extra\na,master,edge\nb,worker,", []string{`"Extra"`, "roles"}},
		{"主机名,角色\na,工作节点\nb,备份节点", []string{"list:3:", `"备份节点"`, `"角色"`}},
		{"host,ip,role\na,192.0.2.1,master\nb,#N/A,edge\nc,192.0.2.3,worker", []string{"list:3:", `"N/A"`}},
		{"host,role\na,\nb,worker", []string{"no host is a master"}},
		{"a # worker\nb # 主节点", []string{"list:2:", "comment"}},
		{"# workers\na\n# master\nb", []string{"list:3:", "comment"}},
		{"192.0.2.1 a Arbeiter\n192.0.2.2 b Leiter\n192.0.2.3 c Arbeiter", []string{"list:3:", `"Arbeiter"`}},
		{encode(simplifiedchinese.GBK, "主机名,IP地址,角色\na,192.0.2.1,worker\nb,192.0.2.2,master"), []string{"list:1:", "CSV UTF-8", "column 3"}},
		{encode(traditionalchinese.Big5, "host,帶外IP\na,192.0.2.1"), []string{"list:1:", "CSV UTF-8", "column 2"}},
		{encode(simplifiedchinese.GBK, "a worker\nb 主节点"), []string{"list:2:", "CSV UTF-8"}},
	} {
		actual, err := clusterFrom(t, c.text)
		for _, phrase := range append(c.phrases, "fix:") {
			if fault.CodeOf(err) != fault.CodeInput || !strings.Contains(err.Error(), phrase) {
				t.Errorf("%q: got %q, expected %q in: %v", c.text, actual, phrase, err)
				break
			}
		}
	}
}

func TestACommentThatAgreesWithTheChosenMasterIsAccepted(t *testing.T) {
	for _, text := range []string{"a # master\nb", "# master\na\n# workers\nb", "a\nb # reports to the master"} {
		if actual, err := clusterFrom(t, text); actual != "a:master b:worker" {
			t.Errorf("%q: got %s, %v", text, actual, err)
		}
	}
}
