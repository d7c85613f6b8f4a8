<?xml version="1.0" encoding="UTF-8"?>
<!-- The artifact that carries the binary. `cargo xtask dist` sets its two properties. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.ducat</groupId>
  <artifactId>ducat</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Def-use coverage for the JVM: the binary, with a classifier for each platform</description>

  <modules>
    <module>maven</module>
  </modules>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.0</version>
        <inherited>false</inherited>
        <executions>
          <execution>
            <goals>
              <goal>attach-artifact</goal>
            </goals>
            <configuration>
              <artifacts>
                <artifact>
                  <file>${dist.binary}</file>
                  <type>exe</type>
                  <classifier>${dist.platform}</classifier>
                </artifact>
              </artifacts>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
