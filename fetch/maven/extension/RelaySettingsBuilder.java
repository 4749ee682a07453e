package ferry;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import javax.inject.Named;
import org.apache.maven.cli.configuration.SettingsXmlConfigurationProcessor;
import org.apache.maven.settings.Mirror;
import org.apache.maven.settings.Profile;
import org.apache.maven.settings.Repository;
import org.apache.maven.settings.Settings;
import org.apache.maven.settings.building.DefaultSettingsBuilderFactory;
import org.apache.maven.settings.building.SettingsBuilder;
import org.apache.maven.settings.building.SettingsBuildingException;
import org.apache.maven.settings.building.SettingsBuildingRequest;
import org.apache.maven.settings.building.SettingsBuildingResult;
import org.apache.maven.settings.io.xpp3.SettingsXpp3Writer;
import org.eclipse.sisu.Priority;

/**
 * Sends the effective settings to Ferry's relay, and then removes their credentials and proxies.
 * It replaces Maven's builder because no event spy runs while .mvn/extensions.xml is resolved.
 */
@Named("default")
@Priority(Integer.MAX_VALUE)
public final class RelaySettingsBuilder implements SettingsBuilder {
  /** The same value as manifestRepositoryID in relay_repositories.go. */
  private static final String MANIFEST_REPOSITORY_ID = "ferry-manifest";

  @Override
  public SettingsBuildingResult build(SettingsBuildingRequest request) throws SettingsBuildingException {
    replaceDefaultFiles(request);
    SettingsBuildingResult result = new DefaultSettingsBuilderFactory().newInstance().build(request);
    Settings settings = result.getEffectiveSettings();
    try {
      StringWriter document = new StringWriter();
      new SettingsXpp3Writer().write(document, settings);
      postDocument("settings", document.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    settings.getServers().clear();
    settings.getProxies().clear();
    settings.setOffline(false);
    addManifestRepository(settings, System.getenv("FERRY_MIRROR_OF"));
    return result;
  }

  /** The defaults are those of the user's own Maven installation, not those of this temporary one. */
  private static void replaceDefaultFiles(SettingsBuildingRequest request) {
    if (SettingsXmlConfigurationProcessor.DEFAULT_USER_SETTINGS_FILE.equals(request.getUserSettingsFile())) {
      request.setUserSettingsFile(getFile("FERRY_USER_SETTINGS"));
    }
    if (SettingsXmlConfigurationProcessor.DEFAULT_GLOBAL_SETTINGS_FILE.equals(request.getGlobalSettingsFile())) {
      request.setGlobalSettingsFile(getFile("FERRY_GLOBAL_SETTINGS"));
    }
  }

  private static File getFile(String variable) {
    String path = System.getenv(variable);
    return path == null || path.isEmpty() ? null : new File(path);
  }

  /** Adds a repository for maven.local and maven.repositories, with snapshots enabled. */
  private static void addManifestRepository(Settings settings, String mirrorOf) {
    if (mirrorOf == null || mirrorOf.isEmpty()) {
      return;
    }
    Mirror mirror = new Mirror();
    mirror.setId(MANIFEST_REPOSITORY_ID);
    mirror.setUrl(RelayTransport.RELAY_URL);
    mirror.setMirrorOf(mirrorOf);
    if (mirrorOf.equals("*")) {
      settings.getMirrors().clear();
    }
    settings.getMirrors().add(0, mirror);
    Repository repository = new Repository();
    repository.setId(MANIFEST_REPOSITORY_ID);
    repository.setUrl(RelayTransport.RELAY_URL);
    Profile profile = new Profile();
    profile.setId(MANIFEST_REPOSITORY_ID);
    profile.addRepository(repository);
    settings.addProfile(profile);
    settings.addActiveProfile(MANIFEST_REPOSITORY_ID);
  }

  static void postDocument(String name, String document) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) URI.create(RelayTransport.RELAY_URL + name).toURL().openConnection(Proxy.NO_PROXY);
    connection.setDoOutput(true);
    try (OutputStream body = connection.getOutputStream()) {
      body.write(document.getBytes(StandardCharsets.UTF_8));
    }
    connection.getInputStream().close(); // throws if the status is an error
  }
}
