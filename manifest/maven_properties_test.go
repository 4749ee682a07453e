package manifest

import (
	"slices"
	"testing"
)

func TestAddPropertiesOmitsSecretsAndMachineVariables(t *testing.T) {
	var model MavenModel
	model.AddProperties([]string{`<version>${a}-${env.BUILD_NUMBER}-${env.API_TOKEN}</version><a>${env.FLAVOR}</a><url>${server}</url>
		<!-- <version>${commented}</version> --><exists>${env.SPARK_HOME}/jars</exists>
		<activation><os><name>linux</name></os><property><name>!lean</name></property></activation>`})
	if expected := slices.Concat([]string{"a", "env.FLAVOR", "lean"}, implicitProperties); !slices.Equal(model.Properties, expected) {
		t.Errorf("got %q, expected %q", model.Properties, expected)
	}
}
