package ferry;

import java.io.File;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import javax.inject.Named;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.ActivationFile;
import org.apache.maven.model.Model;
import org.apache.maven.model.Profile;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.MavenProject;
import org.apache.maven.settings.building.SettingsBuildingRequest;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.codehaus.plexus.util.xml.Xpp3DomBuilder;
import org.eclipse.aether.repository.RemoteRepository;

/**
 * If FERRY_MODEL_ONLY is "true", sends the effective model to Ferry's relay and exits before any goal runs.
 * The document is an effectiveModel of effective.go.
 */
@Named("ferry-model")
public final class ModelSpy extends AbstractEventSpy {
  private SettingsBuildingRequest settingsRequest;

  @Override
  public void onEvent(Object event) throws Exception {
    if (event instanceof SettingsBuildingRequest) {
      settingsRequest = (SettingsBuildingRequest) event;
    } else if (event instanceof ExecutionEvent && ((ExecutionEvent) event).getType() == ExecutionEvent.Type.SessionStarted
        && Boolean.parseBoolean(System.getenv("FERRY_MODEL_ONLY"))) {
      RelaySettingsBuilder.postDocument("model", describeSession(((ExecutionEvent) event).getSession()).toString());
      System.exit(0);
    }
  }

  private Xpp3Dom describeSession(MavenSession session) throws Exception {
    Xpp3Dom root = new Xpp3Dom("model");
    addElement(root, "userSettings", settingsRequest.getUserSettingsFile());
    addElement(root, "globalSettings", settingsRequest.getGlobalSettingsFile());
    for (MavenProject project : session.getAllProjects()) {
      for (MavenProject ancestor = project; ancestor != null; ancestor = ancestor.getParent()) {
        addElement(root, "pom", ancestor.getFile()); // null for a parent from a repository
        addElement(root, "document", formatModel(ancestor.getOriginalModel()));
        for (Profile profile : ancestor.getOriginalModel().getProfiles()) {
          ActivationFile condition = profile.getActivation() == null ? null : profile.getActivation().getFile();
          if (condition != null) {
            addElement(root, "activationFile", resolveActivationFile(session, project, condition.getExists()));
            addElement(root, "activationFile", resolveActivationFile(session, project, condition.getMissing()));
          }
        }
      }
    }
    for (MavenProject project : session.getProjects()) {
      root.addChild(describeModule(project));
    }
    return root;
  }

  /** Returns null unless the path is in the source tree: other files differ between machines, or are build output. */
  private static Path resolveActivationFile(MavenSession session, MavenProject project, String path) {
    if (path == null || path.isEmpty() || new File(path).isAbsolute()) {
      return null;
    }
    String expanded = path.replace("${basedir}", ".").replace("${project.basedir}", ".")
        .replace("${maven.multiModuleProjectDirectory}", session.getRequest().getMultiModuleProjectDirectory().getPath());
    if (expanded.contains("${")) {
      return null;
    }
    Path resolved = project.getBasedir().toPath().resolve(expanded).normalize();
    return resolved.startsWith(project.getBuild().getDirectory()) ? null : resolved;
  }

  private static Xpp3Dom describeModule(MavenProject project) throws Exception {
    Model model = new Model();
    model.setGroupId(project.getGroupId());
    model.setArtifactId(project.getArtifactId());
    model.setDependencies(project.getDependencies());
    model.setDependencyManagement(project.getDependencyManagement());
    Xpp3Dom module = Xpp3DomBuilder.build(new StringReader(formatModel(model)));
    Xpp3Dom repositories = addElement(module, "repositories", "");
    for (RemoteRepository repository : project.getRemoteProjectRepositories()) {
      if (!repository.isBlocked()) {
        Xpp3Dom element = addElement(repositories, "repository", "");
        addElement(element, "id", repository.getId());
        addElement(element, "url", repository.getUrl());
        addElement(addElement(element, "releases", ""), "enabled", repository.getPolicy(false).isEnabled());
        addElement(addElement(element, "snapshots", ""), "enabled", repository.getPolicy(true).isEnabled());
      }
    }
    return module;
  }

  private static String formatModel(Model model) throws Exception {
    StringWriter document = new StringWriter();
    new MavenXpp3Writer().write(document, model);
    return document.toString();
  }

  /** Adds no element to parent if value is null. */
  private static Xpp3Dom addElement(Xpp3Dom parent, String name, Object value) {
    Xpp3Dom element = new Xpp3Dom(name);
    if (value != null) {
      element.setValue(value.toString());
      parent.addChild(element);
    }
    return element;
  }
}
