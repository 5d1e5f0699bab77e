<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.jdt.ls.core.contentProvider">
    <contentProvider id="jatlas" class="jatlas.jdtls.Requests" uriPattern="^jatlas:" priority="1000"/>
  </extension>
</plugin>
