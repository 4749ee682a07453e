package templates

import _ "embed"

//go:generate javac --release 8 -proc:none -cp ${SPARK_HOME}/jars/* classes/FerryShuffleReleaser.java

// ShuffleReleaser is compiled Java, since Spark cannot load a source file. A test compares it with its source.
//
//go:embed classes/FerryShuffleReleaser.class
var ShuffleReleaser string
