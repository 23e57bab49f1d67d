import path from "node:path";
import { placesFor } from "../../ports/sandbox.ts";
import { type Env, inHome } from "../../system/env.ts";
import { shellWord } from "../../system/text.ts";
import { expand, likeRbenv, prefixesOf } from "../installations.ts";
import { xml } from "../manifests/formats.ts";
import { appended, type SandboxNeeds } from "../sandbox.ts";
import { keeping, keepingLines, type SettingsFilter, withoutLogins } from "../settings.ts";

const maven = keeping(
  xml,
  `settings/(@_xmlns*|@_xmlns|@_xsi:schemaLocation|localRepository|offline|interactiveMode|pluginGroups(/pluginGroup)?|activeProfiles/activeProfile)
  settings/mirrors/mirror/(id|name|url|mirrorOf|layout|blocked)
  settings/proxies/proxy/(id|active|protocol|host|port|nonProxyHosts)
  settings/profiles/profile/(id|activation/(activeByDefault|jdk)|properties/maven.compiler.(source|target|release))
  settings/profiles/profile/(repositories|pluginRepositories)/*/(id|name|url|layout|(releases|snapshots)/(enabled|updatePolicy|checksumPolicy))`,
  "<settings />",
);

const gradle = keepingLines(String.raw`
  org\.gradle\.(jvmargs|daemon|parallel|caching|configureondemand|configuration-cache|console|workers\.max|warning\.mode)
  org\.gradle\.java\.(home|installations\.(paths|auto-detect|auto-download)) kotlin\.(code\.style|incremental|daemon\.jvmargs)
  android\.(useAndroidX|enableJetifier) systemProp\.https?\.(proxyHost|proxyPort|nonProxyHosts)`);

/** An init script is a program, of which no part is known to be harmless. Another is written, with its repositories. */
const repositoriesOnly: SettingsFilter = (text) => {
  const addresses = text.replace(/^\s*\/\/.*/gm, "").matchAll(/\bmaven\s*[({][^}]*?["'](https?:\/\/[^\s"'$\\]+)["']/g);
  const lines = [...addresses].map(
    ([, address = ""]) => `allprojects { repositories { maven { url = '${withoutLogins(address)}' } } }\n`,
  );
  return Promise.resolve({ text: lines.join(""), isWhole: false });
};

/** Each unpacked distribution and the mark beside it. Not their folder, in which the wrapper takes a lock at every start. */
const gradleDistributions = (env: Env): string[] =>
  expand(inHome(env, ".gradle/wrapper/dists"), "*/*/*.ok").flatMap((mark) => [
    mark,
    ...expand(path.dirname(mark), "*/lib").map((lib) => path.dirname(lib)),
  ]);

export const sandbox: SandboxNeeds = {
  usedBy: /\b(?:pom\.xml|\.gradle(?:\.kts)?|build\.sbt)$|\b(?:mvnw?|gradlew?|sbt)\b/m,
  hosts: [
    "repo.maven.apache.org",
    "repo1.maven.org",
    "plugins.gradle.org",
    "plugins-artifacts.gradle.org",
    "services.gradle.org",
  ],
  fetchedBeforehand: {
    sign: /\bDownloading https:\/\/services\.gradle\.org\//,
    advice: "run `./gradlew --version` in your checkout, so that gantry can use that Gradle",
  },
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
    ...placesFor("read", gradleDistributions(env)),
    { path: inHome(env, ".gradle/jdks"), use: "layer" },
    { path: inHome(env, ".m2/toolchains.xml"), use: "read" },
  ],
  managers: (env) => [
    { root: inHome(env, ".sdkman"), parts: ["{bin,src,libexec}"], installations: ["candidates/*/*"] },
    likeRbenv(inHome(env, ".jenv")),
    { root: inHome(env, ".jdks"), installations: ["*"] },
    { root: inHome(env, "Library/Java"), installations: ["JavaVirtualMachines/*"] },
  ],
  settings: (env) => [
    { path: inHome(env, ".m2/settings.xml"), harmless: maven },
    ...prefixesOf(env, "mvn").map((prefix) => ({ path: path.join(prefix, "conf/settings.xml"), harmless: maven })),
    { path: inHome(env, ".gradle/gradle.properties"), harmless: gradle },
    { path: inHome(env, ".gradle/init.gradle"), harmless: repositoriesOnly },
  ],
  loginFiles: (env) => [inHome(env, ".m2/settings-security.xml"), inHome(env, ".gradle/init.d")],
  variables: (env) => ({
    // Maven itself has no variable for its folder.
    ...(env.MAVEN_USER_HOME && appended(env, "MAVEN_OPTS", `-Dmaven.repo.local=${env.MAVEN_USER_HOME}/repository`)),
    // Java ignores HOME and TMPDIR. It asks the system, whose folders may be closed, as on macOS.
    ...appended(
      env,
      "JAVA_TOOL_OPTIONS",
      `-Duser.home=${shellWord(inHome(env))} -Djava.io.tmpdir=${shellWord(env.TMPDIR ?? "/tmp")}`,
    ),
  }),
  viaProxy({ port, isShared }, env) {
    const options = [
      ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`),
      // Maven 3.9 reads them only if it is told to.
      "-Daether.connector.http.useSystemProperties=true",
      // Java would connect to ::ffff:127.0.0.1, which macOS's sandbox does not take for localhost.
      ...(isShared ? ["-Djava.net.preferIPv4Stack=true"] : []),
    ];
    return appended(env, "JAVA_TOOL_OPTIONS", options.join(" "));
  },
};
