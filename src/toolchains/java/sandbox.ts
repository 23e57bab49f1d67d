import { placesFor } from "../../ports/sandbox.ts";
import { inHome } from "../../system/env.ts";
import { appended, type SandboxNeeds } from "../sandbox.ts";

export const sandbox: SandboxNeeds = {
  usedBy: /\b(?:pom\.xml|\.gradle(?:\.kts)?|build\.sbt)$|\b(?:mvnw?|gradlew?|sbt)\b/m,
  hosts: [
    "repo.maven.apache.org",
    "repo1.maven.org",
    "plugins.gradle.org",
    "plugins-artifacts.gradle.org",
    "services.gradle.org",
  ],
  registries: /<(mirror|repository|pluginRepository)>[^]*?<\/\1>|\bmaven\s*[({][^})]*/g,
  projectFiles: /(?:^|\/)(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
  places: (env) => [
    { path: inHome(env, ".m2"), use: "cache", variable: "MAVEN_USER_HOME" },
    { path: inHome(env, ".gradle"), use: "cache", variable: "GRADLE_USER_HOME" },
    ...placesFor("cache", [inHome(env, ".ivy2"), inHome(env, ".sbt")]),
    ...placesFor(
      "seed",
      [".m2/repository", ".m2/wrapper", ".gradle/caches/modules-2"].map((name) => inHome(env, name)),
    ),
    ...placesFor(
      "layer",
      [".gradle/wrapper", ".gradle/jdks"].map((name) => inHome(env, name)),
    ),
    ...placesFor(
      "read",
      [".sdkman", ".jenv", ".jdks", ".m2/toolchains.xml", "Library/Java"].map((name) => inHome(env, name)),
    ),
  ],
  settings: (env) =>
    [".m2/settings.xml", ".gradle/gradle.properties", ".gradle/init.gradle"].map((name) => ({
      path: inHome(env, name),
    })),
  loginFiles: (env) => [inHome(env, ".m2/settings-security.xml"), inHome(env, ".gradle/init.d")],
  // Maven itself has no variable for its folder.
  variables: (env) =>
    env.MAVEN_USER_HOME ? appended(env, "MAVEN_OPTS", `-Dmaven.repo.local=${env.MAVEN_USER_HOME}/repository`) : {},
  viaProxy({ port }, env) {
    const proxies = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
    // Maven 3.9 reads them only if it is told to.
    return appended(
      env,
      "JAVA_TOOL_OPTIONS",
      [...proxies, "-Daether.connector.http.useSystemProperties=true"].join(" "),
    );
  },
};
