import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** HiveServer2 listens on every address and a query can run code, so it must ask for a secret. */
public final class PasswordCheck implements PasswdAuthenticationProvider {
    private static final byte[] SECRET = System.getenv("HIVE_PASSWORD").getBytes(UTF_8);

    @Override
    public void Authenticate(String user, String offered) throws AuthenticationException {
        boolean matches = offered != null && MessageDigest.isEqual(SECRET, offered.getBytes(UTF_8));
        if (!matches) throw new AuthenticationException("The password of " + user + " is not accepted");
    }
}
