package machine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ferry/internal/fault"
	"ferry/internal/node"
)

func describeAccounts(ctx context.Context, questions node.Questions, facts *node.Facts) error {
	accounts, usersGroupID := questions.Accounts, ""
	for _, entry := range [][2]string{{"passwd", accounts.HDFS}, {"passwd", accounts.Compute}, {"group", accounts.Catalog}, {"passwd", accounts.Catalog}, {"group", accounts.UsersGroup}} {
		database, name := entry[0], entry[1]
		if name == "" {
			continue
		}
		fields, err := lookup(ctx, database, name)
		switch {
		case errors.Is(err, errNoEntry):
			facts.MissingAccounts = append(facts.MissingAccounts, name)
		case err != nil:
			return err
		case database == "group" && name == accounts.UsersGroup:
			usersGroupID, facts.Users = fields[2], strings.FieldsFunc(fields[3], func(r rune) bool { return r == ',' })
		}
	}
	if err := describeUsers(ctx, questions.Users, usersGroupID, facts); err != nil {
		return err
	}
	if len(facts.MissingAccounts)+len(facts.MissingUsers) > 0 {
		facts.DirectoryProblem = describeDirectoryProblem(ctx)
	}
	return nil
}

// describeUsers looks up the users that the group's entry does not list. A directory service may omit members from it.
func describeUsers(ctx context.Context, users []string, usersGroupID string, facts *node.Facts) error {
	facts.CanonicalNames = map[string]string{}
	for _, user := range users {
		if slices.Contains(facts.Users, user) {
			continue
		}
		fields, err := lookupName(ctx, "passwd", user)
		if errors.Is(err, errNoEntry) {
			facts.MissingUsers = append(facts.MissingUsers, user)
		} else if err != nil {
			return err
		} else if fields[0] != user {
			facts.CanonicalNames[user] = fields[0]
		} else if groupIDs, _ := system(ctx, "id", "-G", "--", user); slices.Contains(strings.Fields(groupIDs), usersGroupID) {
			facts.Users = append(facts.Users, user)
		}
	}
	return nil
}

func describeDirectoryProblem(ctx context.Context) string {
	if err := requireDirectoryOnline(ctx); err != nil {
		return err.Error()
	}
	return ""
}

func createAccounts(ctx context.Context, accounts node.Accounts) error {
	for _, account := range accounts.Daemons() {
		if err := createEntry(ctx, "passwd", account, "useradd", "--system", "--user-group", "--no-create-home",
			"--home-dir", "/nonexistent", "--shell", "/sbin/nologin", account); err != nil {
			return err
		}
	}
	// An account that the site made for the catalog may lack the group that guards its password.
	for _, group := range []string{accounts.UsersGroup, accounts.Catalog} {
		if group == "" {
			continue
		}
		if err := createEntry(ctx, "group", group, "groupadd", "--system", group); err != nil {
			return err
		}
	}
	return nil
}

// admitUsers gives a user whom the host does not know an account without a password. It never deletes one.
func admitUsers(ctx context.Context, group string, join, leave []string) error {
	const remedy = "if the group comes from a directory service, change its members there"
	for _, user := range join {
		if err := createEntry(ctx, "passwd", user, "useradd", "--create-home", "--shell", "/bin/bash", user); err != nil {
			return err
		}
		if _, err := system(ctx, "gpasswd", "--add", user, group); err != nil {
			return fault.Failed("cannot add %s to %s: %w", user, group, err).Fix(remedy)
		}
	}
	for _, user := range leave {
		if _, err := system(ctx, "gpasswd", "--delete", user, group); err != nil {
			return fault.Failed("cannot take %s out of %s: %w", user, group, err).Fix(remedy)
		}
	}
	return nil
}

func createEntry(ctx context.Context, database, name, program string, args ...string) error {
	_, err := lookupName(ctx, database, name)
	if !errors.Is(err, errNoEntry) {
		return err
	}
	if err := node.RequireCreatable(name, describeDirectoryProblem(ctx)); err != nil {
		return err
	}
	if _, err := system(ctx, program, args...); err != nil {
		return fault.Failed("cannot create %s: %w", name, err).Fix("create it as the site usually does, or name an existing one in cluster.toml")
	}
	return nil
}
