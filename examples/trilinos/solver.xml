<ParameterList>
  <Parameter name="Linear Solver Type" type="string" value="breccia"/>
  <ParameterList name="Linear Solver Types">
    <ParameterList name="breccia">
      <Parameter name="tolerance" type="double" value="1e-8"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
