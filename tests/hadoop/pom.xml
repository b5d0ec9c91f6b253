<!-- Hadoop's daemons, for `make yarn-test`. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>crawlrank</groupId>
  <artifactId>hadoop-for-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minicluster</artifactId>
      <version>3.4.2</version>
    </dependency>
  </dependencies>
</project>
