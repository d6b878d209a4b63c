package io.rowferry.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Answers a test's requests, a line of JSON each, so that a JVM starts only once. */
final class Driver {
  static final ObjectMapper JSON = new ObjectMapper();

  interface Handler {
    Object answer(JsonNode request) throws Exception;
  }

  private Driver() {}

  static void serve(Handler handler) throws IOException {
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Object answer;
      try {
        answer = Collections.singletonMap("result", handler.answer(JSON.readTree(line)));
      } catch (Exception | LinkageError failure) {
        awaitLocalJobs();
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        answer = Collections.singletonMap("failure", trace.toString());
      }
      answers.write(JSON.writeValueAsBytes(answer));
      answers.println();
      answers.flush();
    }
    System.exit(0);
  }

  /** Hadoop's local runner logs the cause after it has reported a failure. */
  private static void awaitLocalJobs() throws IOException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      try {
        if (thread.getClass().getName().endsWith(".LocalJobRunner$Job")) {
          thread.join(10_000);
        }
      } catch (InterruptedException interrupt) {
        throw new IOException(interrupt);
      }
    }
  }

  static Map<String, String> texts(JsonNode object) {
    Map<String, String> texts = new LinkedHashMap<>();
    object.fields().forEachRemaining(each -> texts.put(each.getKey(), each.getValue().asText()));
    return texts;
  }
}
