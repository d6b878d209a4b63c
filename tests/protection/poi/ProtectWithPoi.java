import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.apache.poi.hssf.record.crypto.Biff8EncryptionKey;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.poifs.crypt.ChainingMode;
import org.apache.poi.poifs.crypt.CipherAlgorithm;
import org.apache.poi.poifs.crypt.Decryptor;
import org.apache.poi.poifs.crypt.EncryptionInfo;
import org.apache.poi.poifs.crypt.EncryptionMode;
import org.apache.poi.poifs.crypt.Encryptor;
import org.apache.poi.poifs.crypt.HashAlgorithm;
import org.apache.poi.poifs.crypt.dsig.SignatureConfig;
import org.apache.poi.poifs.crypt.dsig.SignatureInfo;
import org.apache.poi.poifs.crypt.dsig.SignaturePart;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;

/** Takes one job a line, its fields separated by tabs, and answers each after "= ". */
public final class ProtectWithPoi {
  private ProtectWithPoi() {}

  public static void main(String[] arguments) throws Exception {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line : in.lines().toList()) {
      String answer;
      try {
        answer = answer(line.split("\t"));
      } catch (Exception failure) {
        answer = failure.toString().replace('\n', ' ');
      }
      System.out.println("= " + answer);
    }
  }

  private static String answer(String[] job) throws Exception {
    Path source = Path.of(job[1]);
    return switch (job[0]) {
      case "encrypt" -> encrypt(source, Path.of(job[2]), job[3], job[4].split("-"));
      case "decrypt" -> decrypt(source, Path.of(job[2]), job[3]);
      case "encrypt-xls" -> encryptXls(source, Path.of(job[2]), job[3], job[4]);
      case "decrypt-xls" -> decryptXls(source, Path.of(job[2]), job[3]);
      case "sign" -> sign(source, Path.of(job[2]), job[3], job[4], job[5]);
      case "verify" -> verify(source);
      default -> throw new IllegalArgumentException(job[0]);
    };
  }

  private static String encrypt(Path source, Path destination, String password, String[] suite)
      throws Exception {
    var info =
        new EncryptionInfo(EncryptionMode.valueOf(suite[0]), CipherAlgorithm.valueOf(suite[1]),
            HashAlgorithm.valueOf(suite[2]), -1, -1, ChainingMode.valueOf(suite[3]));
    Encryptor encryptor = info.getEncryptor();
    encryptor.confirmPassword(password);
    try (var container = new POIFSFileSystem();
        OutputStream file = Files.newOutputStream(destination)) {
      try (OutputStream out = encryptor.getDataStream(container)) {
        Files.copy(source, out);
      }
      container.writeFilesystem(file);
    }
    return "done";
  }

  /** Answers with the suite that it found. */
  private static String decrypt(Path source, Path destination, String password) throws Exception {
    try (var container = new POIFSFileSystem(source.toFile())) {
      var info = new EncryptionInfo(container);
      Decryptor decryptor = info.getDecryptor();
      if (!decryptor.verifyPassword(password)) {
        return "wrong password";
      }
      try (InputStream in = decryptor.getDataStream(container)) {
        Files.write(destination, in.readNBytes((int) decryptor.getLength()));
      }
      var header = info.getHeader();
      return String.join("-", info.getEncryptionMode().name(), header.getCipherAlgorithm().name(),
          header.getHashAlgorithm().name(), header.getChainingMode().name());
    }
  }

  private static String encryptXls(Path source, Path destination, String password, String mode)
      throws Exception {
    try (var book = new HSSFWorkbook(new ByteArrayInputStream(Files.readAllBytes(source)))) {
      Biff8EncryptionKey.setCurrentUserPassword(password);
      book.setEncryptionMode(EncryptionMode.valueOf(mode));
      book.write(destination.toFile());
    } finally {
      Biff8EncryptionKey.setCurrentUserPassword(null);
    }
    return "done";
  }

  private static String decryptXls(Path source, Path destination, String password)
      throws Exception {
    Biff8EncryptionKey.setCurrentUserPassword(password);
    try (var book = new HSSFWorkbook(new ByteArrayInputStream(Files.readAllBytes(source)))) {
      String mode = book.getEncryptionMode().name();
      Biff8EncryptionKey.setCurrentUserPassword(null);
      book.write(destination.toFile());
      return mode;
    } finally {
      Biff8EncryptionKey.setCurrentUserPassword(null);
    }
  }

  private static String sign(Path source, Path destination, String storeFile, String password,
      String hash) throws Exception {
    KeyStore store = KeyStore.getInstance(new File(storeFile), password.toCharArray());
    String alias = store.aliases().nextElement();
    List<X509Certificate> chain = new ArrayList<>();
    for (var certificate : store.getCertificateChain(alias)) {
      chain.add((X509Certificate) certificate);
    }
    var config = new SignatureConfig();
    config.setKey((PrivateKey) store.getKey(alias, password.toCharArray()));
    config.setSigningCertificateChain(chain);
    config.setIncludeEntireCertificateChain(true);
    config.setDigestAlgo(HashAlgorithm.valueOf(hash));
    config.setAllowMultipleSignatures(true);
    Files.copy(source, destination);
    try (OPCPackage book = OPCPackage.open(destination.toFile())) {
      signatures(book, config).confirmSignature();
    }
    return "done";
  }

  private static String verify(Path source) throws Exception {
    List<String> verdicts = new ArrayList<>();
    try (OPCPackage book = OPCPackage.open(new ByteArrayInputStream(Files.readAllBytes(source)))) {
      for (SignaturePart part : signatures(book, new SignatureConfig()).getSignatureParts()) {
        verdicts.add(
            part.validate() ? part.getSigner().getSubjectX500Principal().getName() : "bad");
      }
    }
    return String.join(";", verdicts);
  }

  private static SignatureInfo signatures(OPCPackage book, SignatureConfig config) {
    var info = new SignatureInfo();
    info.setOpcPackage(book);
    info.setSignatureConfig(config);
    return info;
  }
}
