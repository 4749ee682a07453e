package hosts

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// column is what a heading says about the cells below it.
type column int

const (
	// unknownColumn is skipped only if its cells cannot be names, addresses or roles.
	unknownColumn column = iota
	// descriptiveColumn has data that init does not use, such as the rack.
	descriptiveColumn
	// auxiliaryColumn is about another device or network than the host's own, such as its BMC or its gateway.
	auxiliaryColumn
	nameColumn
	addressColumn
	rolesColumn
	userColumn
	portColumn
)

func (c column) isUsed() bool { return c >= nameColumn }

// Patterns cover English, and simplified and traditional Chinese.
const (
	hostTerm    = `(host|node|server|machine|主[机機]|[节節][点點]|服[务務]器|伺服器|[机機]器)`
	addressTerm = `(ip(v4)?|addr(ess(es)?)?|[地位]址)`
	// networkTerm names a network that carries the cluster's own traffic.
	networkTerm   = `(private|internal|service|business|data|cluster|([业業][务務]|[内內][网網部]|私[网網有]|集群|叢集)[网網]?[络絡路]?)`
	auxiliaryTerm = `(bmc|ipmi|ilo|ilom|i?drac|ibmc|imm|xcc|cimc|irmc|redfish|oob|outofband|kvm|console|mgmt|mgt|mgnt|management|` +
		`(default)?gateway|gw|router|vip|virtual|floating|(sub)?net(mask)?|mask|broadcast|dns|ntp)`
)

var (
	// headingNoise is punctuation, and the remarks of a template. Letters of any script stay, as do undecodable bytes.
	headingNoise = regexp.MustCompile(`[^\pL\pN\x{FFFD}]|required|optional|必填|[选選]填|可[选選]`)
	// A heading may repeat itself in a second language, as in "主机名 (Hostname)".
	usedHeadings = map[column]*regexp.Regexp{
		nameColumn:    regexp.MustCompile(`^(` + hostTerm + `(s|names?|名[称稱字]?)?|names?|fqdn|名[称稱])+$`),
		addressColumn: regexp.MustCompile(`^((` + hostTerm + `|` + networkTerm + `)?` + addressTerm + `)+$`),
		rolesColumn:   regexp.MustCompile(`^((` + hostTerm + `|cluster|集群|叢集|部署)?(roles?|角色)[0-9]?|nodetype|[节節][点點][类類]型)+$`),
		userColumn:    regexp.MustCompile(`^((ssh|登[录錄入])?(user(name)?|login|用[户戶]名?|使用者(名稱)?|[账帐帳賬][号號户戶]))+$`),
		portColumn:    regexp.MustCompile(`^((ssh)?(port|(端口|(連接|通訊)?埠)[号號]?))+$`),
	}
	descriptiveHeading = regexp.MustCompile(`^(no|nr|id|index|number|rack(id|name|unit)?|location|site|room|zone|region|datacenter|dc|` +
		`notes?|comments?|remarks?|description|alias(es)?|owner|contact|department|status|state|env(ironment)?|` +
		`os(version)?|operatingsystem|kernel|arch(itecture)?|v?cpus?|cores|gpus?|(memory|mem|ram|disks?|storage)([gt]i?b)?|` +
		`model|vendor|serial(number|no)?|sn|asset(tag|id)?|mac(address)?|vlan|ssh|` +
		`序[号號]|[编編][号號]|[机機][架柜櫃房]([号號]|位置)?|位置|[备備][注註]|[说說]明|描述|[别別]名|[负負][责責]人|[联聯][系繫絡]人|管理[员員]|部[门門]|[状狀][态態]|[环環]境|` +
		`(操作|作業)?系[统統](版本)?|架[构構]|(cpu)?核心?[数數]|([内內]存|記憶體|[磁硬][盘盤碟])([gt]i?b)?|配置|[规規]格|型[号號]|[厂廠]商|序列[号號]|[资資][产產][编編][号號]|mac[地位]址)+$` +
		`|passw(or)?d|密[码碼]|口令`)
	// auxiliaryHeading matches whole words in Latin script, so that "silo" is not "ilo".
	auxiliaryHeading = regexp.MustCompile(`(^|[^a-z])` + addressTerm + `*` + auxiliaryTerm + addressTerm + `*($|[^a-z])|out.of.band|` +
		`[带帶頻]外|管理|[网網][关關]|[闸閘]道|[虚虛][拟擬]|浮[动動]|掩[码碼]|遮罩|子[网網]|[广廣]播`)
	addressSuffix = regexp.MustCompile(addressTerm + `$`)
	// plausibleHostName matches the headings that are also the names of real machines.
	plausibleHostName = regexp.MustCompile(`(?i)^\s*(host|node|server|machine)\s*$`)
)

func normalizeHeading(heading string) string {
	return headingNoise.ReplaceAllString(strings.ToLower(width.Fold.String(heading)), "")
}

func columnOf(heading string) column {
	normalized := normalizeHeading(heading)
	for c, pattern := range usedHeadings {
		if pattern.MatchString(normalized) {
			return c
		}
	}
	switch {
	case descriptiveHeading.MatchString(normalized):
		return descriptiveColumn
	case auxiliaryHeading.MatchString(strings.ToLower(width.Fold.String(heading))):
		return auxiliaryColumn
	}
	return unknownColumn
}

// countUsedHeadings returns how many cells are headings of columns that init reads.
func countUsedHeadings(cells []string) (count int) {
	for _, cell := range cells {
		if columnOf(cell).isUsed() {
			count++
		}
	}
	return count
}

// isHeader tells "host,role" and "hostname,gateway" from a line about a machine that is called host.
func isHeader(cells []string) bool {
	identifiesHosts := func(cell string) bool {
		c := columnOf(cell)
		return c == nameColumn || c == addressColumn || c == auxiliaryColumn && isAddressHeading(cell)
	}
	if !slices.ContainsFunc(cells, identifiesHosts) || slices.ContainsFunc(cells, isNumericCell) {
		return false
	}
	return !slices.ContainsFunc(cells, isRole) || countUsedHeadings(cells) > 1 ||
		!plausibleHostName.MatchString(cells[0]) && countUsedHeadings(cells) == 1
}

// isAddressHeading tells "BMC IP" from a host that is called vip.
func isAddressHeading(heading string) bool {
	normalized := normalizeHeading(heading)
	return normalized != "vip" && addressSuffix.MatchString(normalized)
}

func isNumericCell(cell string) bool { return isNumeric(strings.TrimSpace(width.Fold.String(cell))) }
