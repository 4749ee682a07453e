package ferry;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import javax.inject.Named;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.spi.connector.transport.Transporter;
import org.eclipse.aether.spi.connector.transport.TransporterFactory;
import org.eclipse.aether.transfer.NoTransporterException;
import org.eclipse.aether.transport.http.HttpTransporterFactory;

/** Sends every download to Ferry's relay, with the id and URL of the repository or mirror that Maven selected. */
@Named("ferry")
public final class RelayTransport implements TransporterFactory {
  static final String RELAY_URL = System.getenv("FERRY_RELAY_URL");

  @Override
  public float getPriority() {
    return Float.POSITIVE_INFINITY; // maven.resolver.transport gives its choice Float.MAX_VALUE
  }

  @Override
  public Transporter newInstance(RepositorySystemSession session, RemoteRepository repository) throws NoTransporterException {
    byte[] key = (repository.getId() + "\n" + repository.getUrl()).getBytes(StandardCharsets.UTF_8);
    String url = RELAY_URL + Base64.getUrlEncoder().withoutPadding().encodeToString(key);
    return new HttpTransporterFactory().newInstance(session, new RemoteRepository.Builder(repository.getId(), "default", url).build());
  }
}
